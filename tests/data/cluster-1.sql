-- A stored view of the cluster, of format 1. Never edit this sample.
PRAGMA user_version = 1;
CREATE TABLE objects (
  resource TEXT NOT NULL, uid TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (resource, uid));
INSERT INTO objects VALUES('nodes','aaaaaaaa-2222-3333-4444-555555555555','{"metadata":{"name":"worker-1","uid":"aaaaaaaa-2222-3333-4444-555555555555","labels":{"kubernetes.io/os":"linux"}},"status":{"capacity":{"cpu":"4","memory":"8Gi"},"allocatable":{"cpu":"4","memory":"8Gi"}}}');
INSERT INTO objects VALUES('pods','11111111-2222-3333-4444-555555555555','{"metadata":{"name":"job","namespace":"default","uid":"11111111-2222-3333-4444-555555555555"},"spec":{"containers":[{"name":"main","resources":{"limits":{"kubernetes.io/batch-cpu":"500"},"requests":{"kubernetes.io/batch-cpu":"500"}}}],"terminationGracePeriodSeconds":30,"priority":0},"status":{"phase":"Pending","qosClass":"BestEffort"}}');
INSERT INTO objects VALUES('qospolicies.sublet.io','bbbbbbbb-2222-3333-4444-555555555555','{"apiVersion":"sublet.io/v1alpha1","metadata":{"name":"default","uid":"bbbbbbbb-2222-3333-4444-555555555555"},"spec":{"lending":{"cpuMargin":"10%"}}}');
