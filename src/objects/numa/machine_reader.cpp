#include "objects/numa/machine_reader.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "syntax/field.h"
#include "syntax/parser.h"
#include "syntax/xml.h"

namespace sublet {
namespace {

constexpr std::int64_t kFarthest = 1'000'000;
constexpr int kHighestCpu = 8191;

Bytes read_size(const Field& field) { return {field.integer(0, numa::kLargestSize.count).value_or(0)}; }

void add_pages(numa::Node& node, const Field& where, Bytes page, const Field& count) {
  const std::string type = numa::huge_page_type(page);
  if (std::ranges::count(node.totals, type, &numa::Sizes::value_type::first) > 0)
    return where.fault("this size comes twice");
  if (node.totals.size() == numa::kMostTypes)
    return where.fault(fmt::format("more than the limit of {} sizes", numa::kMostTypes - 1));
  node.totals.emplace_back(type, page * read_size(count).count);
}

void add_node(numa::Machine& machine, const Field& id, numa::Node node) {
  const auto number = id.required("0").integer(0, numa::kMostNodes - 1);
  if (!number) return;
  node.id = static_cast<int>(*number);
  if ((machine.all() & numa::only(node.id)) != 0) return id.fault("another node has this id");
  Bytes huge;
  for (const auto& [type, total] : node.totals) huge += type != numa::kMemory ? total : Bytes{};
  if (huge > node.totals.front().second)
    id.fault("this node has more in huge pages than its memory, which includes them");
  machine.capacity += node.totals.front().second;
  machine.nodes.push_back(std::move(node));
}

// Distances come in the order of the nodes, which is put right last.
void sort_by_id(numa::Machine& machine) {
  std::vector<numa::Node> given = machine.nodes;
  std::ranges::sort(machine.nodes, {}, &numa::Node::id);
  for (numa::Node& node : machine.nodes) {
    const std::vector<int> distances = node.distances;
    for (std::size_t at = 0; distances.size() == given.size() && at < given.size(); ++at) {
      const auto place = std::ranges::find(machine.nodes, given[at].id, &numa::Node::id) - machine.nodes.begin();
      node.distances[static_cast<std::size_t>(place)] = distances[at];
    }
  }
}

numa::Machine read_cadvisor(const Field& info) {
  numa::Machine machine;
  const std::vector<Field> topology = info["topology"].required("topology: [{node_id: 0, memory: 1024}]").items();
  for (const Field& item : topology) {
    numa::Node node{.totals = {{std::string(numa::kMemory), read_size(item["memory"].required("memory: 1024"))}}};
    for (const Field& pages : item["hugepages"].items()) {
      add_pages(node, pages, read_size(pages["page_size"].required("page_size: 2048")) * 1024, pages["num_pages"]);
    }
    std::vector<int> cpus;
    for (const Field& core : item["cores"].items()) {
      for (const Field& thread : core["thread_ids"].items())
        cpus.push_back(static_cast<int>(thread.integer(0, kHighestCpu).value_or(0)));
    }
    node.cpus = CpuSet(std::move(cpus));
    for (const Field& each : item["distances"].items())
      node.distances.push_back(static_cast<int>(each.integer(0, kFarthest).value_or(0)));
    if (!node.distances.empty() && node.distances.size() != topology.size())
      item["distances"].fault(fmt::format("give one for each of the {} nodes", topology.size()));
    add_node(machine, item["node_id"], std::move(node));
  }
  if (info["memory_capacity"]) machine.capacity = read_size(info["memory_capacity"]);
  return machine;
}

std::vector<Field> elements_in(const Field& element, std::string_view name) {
  std::vector<Field> found;
  for (const Field& each : element["<within>"].items()) {
    if (each["<name>"].text() == name) found.push_back(each.as_root());
  }
  return found;
}

// Words of 32 bits, the highest first, of which a zero may be left blank: "0x0000000f,,0xff000000".
CpuSet read_hwloc_set(const Field& field) {
  const std::string text = text_of(field);
  std::vector<int> ids;
  std::string_view rest = text;
  for (int base = 0; !rest.empty() && base <= kHighestCpu; base += 32) {
    const std::size_t start = rest.rfind(',') + 1;
    const std::string_view word = rest.substr(std::min(start + 2, rest.size()));
    std::uint32_t bits = 0;
    if (!word.empty() && std::from_chars(word.begin(), word.end(), bits, 16).ptr != word.end())
      field.fault(fmt::format(R"({} is not a set such as "0x000000ff")", quote(text)));
    for (; bits != 0; bits &= bits - 1) ids.push_back(base + std::countr_zero(bits));
    rest = rest.substr(0, start > 0 ? start - 1 : 0);
  }
  return CpuSet(std::move(ids));
}

std::vector<int> read_numbers(const Field& matrix, std::string_view name) {
  std::vector<int> numbers;
  for (const Field& element : elements_in(matrix, name)) {
    std::string text = text_of(element["<text>"]);
    std::ranges::replace_if(text, [](char each) { return each == '\n' || each == '\t'; }, ' ');
    for (const std::string_view word : split(text, ' ')) {
      const std::int64_t number = parse_integer(word).value_or(-1);
      if (number < 0 || number > kFarthest)
        element.fault(fmt::format("{}: {} is not a number up to {}", name, quote(word), kFarthest));
      numbers.push_back(static_cast<int>(number));
    }
  }
  return numbers;
}

void read_hwloc_objects(const Field& parent, numa::Machine& machine) {
  for (const Field& object : elements_in(parent, "object")) {
    if (object["type"].text() == "NUMANode") {
      numa::Node node{.cpus = read_hwloc_set(object["cpuset"]),
                      .totals = {{std::string(numa::kMemory), read_size(object["local_memory"])}}};
      std::vector<Field> pages = elements_in(object, "page_type");
      std::ranges::sort(pages, {}, [](const Field& page) { return read_size(page["size"]); });
      // The smallest is the ordinary page.
      for (std::size_t at = 1; at < pages.size(); ++at)
        add_pages(node, pages[at], read_size(pages[at]["size"]), pages[at]["count"]);
      add_node(machine, object["os_index"], std::move(node));
    }
    read_hwloc_objects(object, machine);
  }
}

void read_hwloc_distances(const Field& matrix, numa::Machine& machine) {
  const std::vector<int> ids = read_numbers(matrix, "indexes");
  const std::vector<int> values = read_numbers(matrix, "u64values");
  const auto is_listed = [&](const numa::Node& node) { return std::ranges::count(ids, node.id) > 0; };
  if (values.size() != ids.size() * ids.size() || !std::ranges::all_of(machine.nodes, is_listed))
    return matrix.fault("distances2: give a distance from each NUMA node to each");
  const auto place = [&](const numa::Node& node) {
    return static_cast<std::size_t>(std::ranges::find(ids, node.id) - ids.begin());
  };
  for (numa::Node& from : machine.nodes) {
    from.distances.clear();
    for (const numa::Node& to : machine.nodes) from.distances.push_back(values[place(from) * ids.size() + place(to)]);
  }
}

numa::Machine read_hwloc(const Field& topology) {
  numa::Machine machine;
  if (topology["<name>"].text() != "topology")
    topology.fault("this is not hwloc's XML, as `lstopo --of xml` writes it");
  read_hwloc_objects(topology, machine);
  for (const Field& matrix : elements_in(topology, "distances2")) {
    if (matrix["type"].text() == "NUMANode" && matrix["name"].text().value_or("NUMALatency") == "NUMALatency")
      read_hwloc_distances(matrix, machine);
  }
  return machine;
}

// Past any byte order mark, in UTF-8 or UTF-16.
bool is_xml(std::string_view text) {
  const std::size_t first = text.find_first_not_of(std::string_view("\xEF\xBB\xBF\xFF\xFE \t\r\n\0", 10));
  return first != std::string_view::npos && text[first] == '<';
}

}  // namespace

Result<numa::Machine> read_machine_info(std::string_view text, std::string_view file) {
  ASSIGN_OR_RETURN(const auto document, is_xml(text) ? parse_xml(text, file) : parse_document(text, file));
  Faults faults;
  const Field field(document, file, faults);
  numa::Machine machine = is_xml(text) ? read_hwloc(field) : read_cadvisor(field);
  if (machine.nodes.empty() && faults.count() == 0) field.fault("it has no NUMA node");
  RETURN_IF_FAILED(faults.result());
  sort_by_id(machine);
  return machine;
}

}  // namespace sublet
