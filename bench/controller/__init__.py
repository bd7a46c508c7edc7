"""The controller under a fleet's reports and a burst of pods."""
