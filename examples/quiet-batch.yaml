# For services that suffer from shared caches and disks: leave part of the node idle, and slow batch's I/O.
# Both limit every BestEffort pod, so give kube-proxy and the like a CPU request first.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: quiet-batch
spec:
  cpu:
    suppress:
      by: quota
      threshold: 65%  # Batch gets what all else leaves of this share of the CPUs,
      minimum: 5%     # and never less than this.
  io:
    batch:
      - {device: "259:0", readBytes: 200Mi, writeBytes: 100Mi}  # As lsblk gives it; or /dev/NAME, or "*" for all.
