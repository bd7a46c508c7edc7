-- A journal of format 2, dumped from a running agent. Its cgroup paths lead nowhere. Never edit this sample.
PRAGMA application_id = 1937072748;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE audit (
  id INTEGER PRIMARY KEY, action TEXT NOT NULL, target TEXT NOT NULL, file TEXT NOT NULL, old_value TEXT NOT NULL,
  value TEXT NOT NULL, reason TEXT NOT NULL, time_ms INTEGER NOT NULL);
INSERT INTO "audit" VALUES(1,'write','qos/besteffort','cpu.idle','cpu.shares=1024','1','batch runs at idle CPU priority',1798799195985);
INSERT INTO "audit" VALUES(2,'write','qos/besteffort','pids.max','max','16384','batch may have half of the node''s 32768 processes and threads',1798799195985);
INSERT INTO "audit" VALUES(3,'write','pod/host/job','cpu.idle','cpu.shares=333','1','batch runs at idle CPU priority',1798799195985);
INSERT INTO "audit" VALUES(4,'write','qos/guaranteed','cpu.idle','cpu.shares=1024','1','batch runs at idle CPU priority',1798799195985);
INSERT INTO "audit" VALUES(5,'write','pod/host/job','pids.max','max','4096','a batch pod may have an eighth of the node''s 32768 processes and threads',1798799195986);
INSERT INTO "audit" VALUES(6,'write','qos/besteffort','memory.limit_in_bytes','-1','24113053696','batch, with its page cache, may have only what services leave',1798799195986);
INSERT INTO "audit" VALUES(7,'write','pod/host/job','memory.limit_in_bytes','-1','24113053696','a batch pod may not fill the node',1798799195986);
INSERT INTO "audit" VALUES(8,'write','qos/besteffort','blkio.throttle.read_iops_device','254:0 0','254:0 500','batch''s reads in a second on /dev/vda, by policy test',1798799195986);
INSERT INTO "audit" VALUES(9,'write','pod/host/job','blkio.throttle.read_iops_device','254:0 0','254:0 500','batch''s reads in a second on /dev/vda, by policy test',1798799195986);
INSERT INTO "audit" VALUES(10,'write','pod/run/nap','cpu.cfs_quota_us','-1','100000','its limit is 1 CPU',1798799196028);
INSERT INTO "audit" VALUES(11,'write','pod/run/nap','memory.limit_in_bytes','-1','67108864','its limit is 64Mi',1798799196028);
INSERT INTO "audit" VALUES(12,'write','pod/run/nap','blkio.throttle.read_iops_device','254:0 0','254:0 500','batch''s reads in a second on /dev/vda, by policy test',1798799196028);
CREATE TABLE boot (id TEXT NOT NULL);
INSERT INTO "boot" VALUES('00000000-0000-0000-0000-000000000000');
CREATE TABLE groups (
  cpu TEXT NOT NULL, cpuacct TEXT NOT NULL, memory TEXT PRIMARY KEY, unified TEXT NOT NULL, unit TEXT NOT NULL, blkio TEXT NOT NULL DEFAULT '', pids TEXT NOT NULL DEFAULT '');
INSERT INTO "groups" VALUES('/nonexistent/cpu/sublet_4b859941','/nonexistent/cpuacct/sublet_4b859941','/nonexistent/memory/sublet_4b859941','/nonexistent/unified/sublet_4b859941','','/nonexistent/blkio/sublet_4b859941','/nonexistent/pids/sublet_4b859941');
INSERT INTO "groups" VALUES('/nonexistent/cpu/sublet_4b859941/batch','/nonexistent/cpuacct/sublet_4b859941/batch','/nonexistent/memory/sublet_4b859941/batch','/nonexistent/unified/sublet_4b859941/batch','','/nonexistent/blkio/sublet_4b859941/batch','/nonexistent/pids/sublet_4b859941/batch');
CREATE TABLE home (
  only INTEGER PRIMARY KEY CHECK (only = 1), driver TEXT NOT NULL, cpu TEXT NOT NULL, cpuacct TEXT NOT NULL,
  memory TEXT NOT NULL, unified TEXT NOT NULL, controllers TEXT NOT NULL, shelter TEXT NOT NULL, blkio TEXT NOT NULL DEFAULT '', pids TEXT NOT NULL DEFAULT '');
INSERT INTO "home" VALUES(1,'cgroupfs','/nonexistent/cpu','/nonexistent/cpuacct','/nonexistent/memory','/nonexistent/unified','','','/nonexistent/blkio','/nonexistent/pids');
CREATE TABLE launches (
  uid TEXT PRIMARY KEY, name TEXT NOT NULL, class TEXT NOT NULL, cpu_milli INTEGER, memory_bytes INTEGER,
  cpu TEXT NOT NULL, cpuacct TEXT NOT NULL, memory TEXT NOT NULL, unified TEXT NOT NULL, unit TEXT NOT NULL, blkio TEXT NOT NULL DEFAULT '', pids TEXT NOT NULL DEFAULT '');
INSERT INTO "launches" VALUES('dbfaa09d8b288ef6','nap','batch',1000,67108864,'/nonexistent/cpu/sublet_4b859941/batch/nap-dbfaa09d','/nonexistent/cpuacct/sublet_4b859941/batch/nap-dbfaa09d','/nonexistent/memory/sublet_4b859941/batch/nap-dbfaa09d','/nonexistent/unified/sublet_4b859941/batch/nap-dbfaa09d','','/nonexistent/blkio/sublet_4b859941/batch/nap-dbfaa09d','/nonexistent/pids/sublet_4b859941/batch/nap-dbfaa09d');
CREATE TABLE settings (
  path TEXT NOT NULL, inode INTEGER NOT NULL, knob TEXT NOT NULL, target TEXT NOT NULL, original TEXT NOT NULL,
  standing TEXT, previous TEXT, supervised INTEGER NOT NULL, unit TEXT, property TEXT, property_original INTEGER,
  property_ours INTEGER, property_previous INTEGER, had_drop_in INTEGER, PRIMARY KEY (path, knob));
INSERT INTO "settings" VALUES('/nonexistent/pids/job',20186,'process-limit','pod/host/job','max','4096',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/blkio/job',33491,'io-read-operations 254:0','pod/host/job','max','500',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/memory/job',354719,'memory-limit','pod/host/job','max','24113053696',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/cpu/job',147829,'cpu-priority','pod/host/job','333','idle',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/pids/sublet_4b859941/batch',20204,'process-limit','qos/besteffort','max','16384',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/blkio/sublet_4b859941/batch',33519,'io-read-operations 254:0','qos/besteffort','max','500',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/cpu/sublet_4b859941/batch',147857,'cpu-priority','qos/besteffort','1024','idle',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/cpu/sublet_4b859941',147843,'cpu-priority','qos/guaranteed','1024','idle',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/memory/sublet_4b859941/batch',354785,'memory-limit','qos/besteffort','max','24113053696',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/cpu/job',147829,'cpu-limit','pod/host/job','max',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/blkio/sublet_4b859941/batch/nap-dbfaa09d',33533,'io-read-operations 254:0','pod/run/nap','max','500',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/memory/sublet_4b859941/batch/nap-dbfaa09d',354818,'memory-limit','pod/run/nap','max','67108864',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "settings" VALUES('/nonexistent/cpu/sublet_4b859941/batch/nap-dbfaa09d',147871,'cpu-limit','pod/run/nap','max','100000',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL);
COMMIT;
