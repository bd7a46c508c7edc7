-- A journal of format 1, dumped from a running agent. Its cgroup paths lead nowhere. Never edit this sample.
PRAGMA application_id = 1937072748;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE audit (
  id INTEGER PRIMARY KEY, action TEXT NOT NULL, target TEXT NOT NULL, file TEXT NOT NULL, old_value TEXT NOT NULL,
  value TEXT NOT NULL, reason TEXT NOT NULL, time_ms INTEGER NOT NULL);
INSERT INTO "audit" VALUES(1,'write','qos/besteffort','cpu.idle','cpu.shares=1024','1','batch runs at idle CPU priority',1798181404364);
INSERT INTO "audit" VALUES(2,'write','pod/host/job','cpu.idle','cpu.shares=333','1','batch runs at idle CPU priority',1798181404365);
INSERT INTO "audit" VALUES(3,'write','qos/guaranteed','cpu.idle','cpu.shares=1024','1','batch runs at idle CPU priority',1798181404365);
INSERT INTO "audit" VALUES(4,'write','pod/run/nap','cpu.cfs_quota_us','-1','100000','its limit is 1 CPU',1798181404662);
INSERT INTO "audit" VALUES(5,'write','pod/run/nap','memory.limit_in_bytes','-1','67108864','its limit is 64Mi',1798181404663);
CREATE TABLE boot (id TEXT NOT NULL);
INSERT INTO "boot" VALUES('00000000-0000-0000-0000-000000000000');
CREATE TABLE groups (
  cpu TEXT NOT NULL, cpuacct TEXT NOT NULL, memory TEXT PRIMARY KEY, unified TEXT NOT NULL, unit TEXT NOT NULL);
INSERT INTO "groups" VALUES('/nonexistent/cpu/sublet_228a9614','/nonexistent/cpuacct/sublet_228a9614','/nonexistent/memory/sublet_228a9614','/nonexistent/unified/sublet_228a9614','');
INSERT INTO "groups" VALUES('/nonexistent/cpu/sublet_228a9614/batch','/nonexistent/cpuacct/sublet_228a9614/batch','/nonexistent/memory/sublet_228a9614/batch','/nonexistent/unified/sublet_228a9614/batch','');
INSERT INTO "groups" VALUES('/nonexistent/cpu/sublet_228a9614_services','/nonexistent/cpuacct/sublet_228a9614_services','/nonexistent/memory/sublet_228a9614_services','/nonexistent/unified/sublet_228a9614_services','');
CREATE TABLE home (
  only INTEGER PRIMARY KEY CHECK (only = 1), driver TEXT NOT NULL, cpu TEXT NOT NULL, cpuacct TEXT NOT NULL,
  memory TEXT NOT NULL, unified TEXT NOT NULL, controllers TEXT NOT NULL, shelter TEXT NOT NULL);
INSERT INTO "home" VALUES(1,'cgroupfs','/nonexistent/cpu','/nonexistent/cpuacct','/nonexistent/memory','/nonexistent/unified','','');
CREATE TABLE launches (
  uid TEXT PRIMARY KEY, name TEXT NOT NULL, class TEXT NOT NULL, cpu_milli INTEGER, memory_bytes INTEGER,
  cpu TEXT NOT NULL, cpuacct TEXT NOT NULL, memory TEXT NOT NULL, unified TEXT NOT NULL, unit TEXT NOT NULL);
INSERT INTO "launches" VALUES('bb66458ca92eb36a','nap','batch',1000,67108864,'/nonexistent/cpu/sublet_228a9614/batch/nap-bb66458c','/nonexistent/cpuacct/sublet_228a9614/batch/nap-bb66458c','/nonexistent/memory/sublet_228a9614/batch/nap-bb66458c','/nonexistent/unified/sublet_228a9614/batch/nap-bb66458c','');
CREATE TABLE settings (
  path TEXT NOT NULL, inode INTEGER NOT NULL, knob TEXT NOT NULL, target TEXT NOT NULL, original TEXT NOT NULL,
  standing TEXT, previous TEXT, supervised INTEGER NOT NULL, unit TEXT, property TEXT, property_original INTEGER,
  property_ours INTEGER, property_previous INTEGER, had_drop_in INTEGER, PRIMARY KEY (path, knob));
INSERT INTO "settings" VALUES('/nonexistent/cpu/job',8627,'cpu-priority','pod/host/job','333','idle',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/cpu/job',8627,'cpu-limit','pod/host/job','max',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/cpu/sublet_228a9614',8641,'cpu-priority','qos/guaranteed','1024','idle',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/cpu/sublet_228a9614/batch',8655,'cpu-priority','qos/besteffort','1024','idle',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/cpu/sublet_228a9614/batch/nap-bb66458c',8683,'cpu-limit','pod/run/nap','max','100000',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/memory/sublet_228a9614/batch/nap-bb66458c',23960,'memory-limit','pod/run/nap','max','67108864',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
COMMIT;
