#include "state/db/journal_format.h"

namespace sublet::agent::journal_format {

Setting read_setting(RowReader& row) {
  Setting setting;
  setting.path = row.text();
  setting.inode = row.number();
  setting.knob = row.parsed(parse_knob);
  setting.target = row.text();
  setting.original = row.parsed(kernel::parse_raw_value);
  setting.persistent = row.nullable(kernel::parse_raw_value);
  setting.previous = row.nullable(kernel::parse_raw_value);
  setting.leased = row.number() != 0;
  if (!row.at_null()) {
    setting.unit_override = UnitOverride{
        row.text(), row.text(), row.unsigned_number(), row.unsigned_number(), row.unsigned_number(), row.number() != 0};
  }
  return setting;
}

Group read_group(RowReader& row) {
  Group group{row.paths(), row.text()};
  row.finish_paths(group.paths);
  return group;
}

Launch read_launch(RowReader& row) {
  return {row.text(),
          row.text(),
          row.parsed(parse_pod_class),
          {row.amount<Millicores>(), row.amount<Bytes>()},
          read_group(row)};
}

ParentCgroup read_parent_cgroup(RowReader& row) {
  row.number();
  ParentCgroup parent_cgroup{row.text() == to_string(Driver::systemd) ? Driver::systemd : Driver::cgroupfs, row.paths(),
                             row.text(), row.text()};
  row.finish_paths(parent_cgroup.paths);
  return parent_cgroup;
}

AuditEntry read_audit(RowReader& row) {
  return {row.text(), row.text(), row.text(), row.text(), row.text(), row.text(), row.number()};
}

}  // namespace sublet::agent::journal_format
