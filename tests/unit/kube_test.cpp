#include <gtest/gtest.h>

#include <cstdio>
#include <random>

#include "base/file.h"
#include "base/text.h"
#include "kube/auth/config.h"
#include "kube/encoding.h"
#include "kube/evictor.h"

namespace sublet::kube {
namespace {

// The kubeconfig is called FILE in the error.
Result<Config> read(std::string_view text, const std::optional<std::string>& context = std::nullopt) {
  std::string path = testing::TempDir() + "kubeconfig-XXXXXX";
  const Fd file(::mkstemp(path.data()));
  RETURN_IF_FAILED(write_all(file.get(), text));
  auto config = read_kubeconfigs({path}, context);
  std::remove(path.c_str());
  for (std::size_t at = 0; !config && (at = config.error().message.find(path)) != std::string::npos;) {
    config.error().message.replace(at, path.size(), "FILE");
  }
  return config;
}

// The cluster is on line 3, and the user on line 4.
std::string kubeconfig(std::string_view cluster, std::string_view user) {
  return fmt::format(
      "current-context: main\n"
      "contexts: [{{name: main, context: {{cluster: c, user: u}}}}]\n"
      "clusters: [{{name: c, cluster: {{{}}}}}]\n"
      "users: [{{name: u, user: {}}}]\n",
      cluster, user);
}

TEST(Kubeconfig, ReadsAnExecPluginWithItsPathRelativeToTheFile) {
  const auto config = read(kubeconfig(
      "server: 'https://a:1', extensions: [{name: client.authentication.k8s.io/exec, extension: {user: x}}]",
      "{token: '', exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: bin/login, args: [get, 1],"
      " env: [{name: A, value: b}], interactiveMode: IfAvailable}}"));
  ASSERT_TRUE(config) << config.error().message;
  EXPECT_EQ(config->exec->command, (std::vector<std::string>{testing::TempDir() + "bin/login", "get", "1"}));
  EXPECT_EQ(config->exec->environment, std::vector<std::string>{"A=b"});
  EXPECT_EQ(config->exec->cluster_extension["user"].text, "x");
}

TEST(Kubeconfig, AFaultGivesTheLineAndFieldAndNeverASecret) {
  const struct {
    const char* cluster;
    const char* user;
    const char* line;
    const char* want;
  } rows[] = {
      {"", "{}", "FILE:3:", "clusters[0].cluster.server: missing"},
      {"server: 'https://me:s3cret@a'", "{}", "FILE:3:", "cluster.server: not a server's address"},
      {"server: a, proxy-url: 'ftp://me:s3cret@a'", "{}", "FILE:3:", "cluster.proxy-url: start it with"},
      {"server: a, certificate-authority: /absent", "{}", "FILE:3:", "certificate-authority: /absent: No such file"},
      {"server: a, certificate-authority-data: DATA+OMITTED", "{}", "FILE:3:", "only with --raw"},
      {"server: a, insecure-skip-tls-verify: true, certificate-authority-data: LS0tLS1CRUdJTiBY", "{}",
       "FILE:3:", "insecure-skip-tls-verify: a certificate authority is given too"},
      {"server: a", "'token:s3cret'", "FILE:4:", "users[0].user: found \"...\"; write a map"},
      {"server: a", R"({token: "s3cret\nX: y"})", "FILE:4:", "user.token: write it on one line"},
      {"server: a", "{client-key-data: s3cret}", "FILE:4:", "user.client-key-data: not a PEM file in base64"},
      {"server: a", "{client-key: LS0tLS1CRUdJTis3cret}", "FILE:4:", "user.client-key: not the path of a file"},
      {"server: a", "{tokenFile: s3cret}", "FILE:4:", "user.tokenFile: not the path of a file"},
      {"server: a", "{client-certificate-data: LS0tLS1CRUdJTiBY}", "FILE:4:", "needs client-key"},
      {"server: a", "{auth-provider: {config: {id-token: s3cret}}}", "FILE:4:", "user.auth-provider: not supported"},
      {"server: a", "{username: me, password: s3cret}", "FILE:4:", "user.username: Kubernetes takes no passwords"},
      {"server: a", "{token: s3cret, as-groups: [a]}", "FILE:4:", "user.as-groups: impersonation is not supported"},
      {"server: a", "{exec: {command: a}}", "FILE:4:", "user.exec.apiVersion: missing"},
      {"server: a", "{exec: {env: [A=s3cret], args: s3cret}}", "FILE:4:", "user.exec.env[0]: found \"...\""},
      {"server: a", "{exec: {interactiveMode: Always}}",
       "FILE:4:", "interactiveMode: sublet gives a plugin no terminal"},
  };
  for (const auto& row : rows) {
    const auto config = read(kubeconfig(row.cluster, row.user));
    ASSERT_FALSE(config) << row.want;
    const std::string& message = config.error().message;
    EXPECT_TRUE(message.starts_with(row.line) && message.contains(row.want)) << message;
    EXPECT_FALSE(message.contains("s3cret")) << message;
  }
}

TEST(Kubeconfig, SaysWhichNameLeadsNowhere) {
  const struct {
    std::string text;
    std::optional<std::string> context;
    const char* want;
  } rows[] = {
      {"", std::nullopt, "FILE: current-context is not set; set it, or give --context"},
      {kubeconfig("server: a", "{}"), "mian", R"(FILE: no context is named "mian"; did you mean "main"?)"},
      {"current-context: a", std::nullopt, R"(FILE:1:18: current-context: no context is named "a")"},
      {"contexts: [{name: a, context: {cluster: b}}]", "a",
       R"(FILE:1:41: contexts[0].context.cluster: no cluster is named "b")"},
      {"users: [{name: a}, {name: a}]", std::nullopt, R"(FILE:1:27: users[1].name: "a" is given twice; remove one)"},
      {"a-token-file-by-mistake", std::nullopt, R"(FILE:1:1: found "..."; write a map of "key: value" lines)"},
  };
  for (const auto& row : rows) {
    const auto config = read(row.text, row.context);
    EXPECT_EQ(config ? "" : config.error().message, row.want);
  }
}

TEST(Server, TakesAHostWithAnyPortAndPrefix) {
  const struct {
    const char* text;
    const char* want;
  } rows[] = {
      {"https://a.example:6443/", "https://a.example:6443"},
      {"a.example", "https://a.example:443"},
      {"http://localhost", "http://localhost:80"},
      {"https://[fd00::1]", "https://[fd00::1]:443"},
      {"https://[fd00::1]:1/k8s/clusters/c-1", "https://[fd00::1]:1/k8s/clusters/c-1"},
      {"", ""},
      {"file:///etc/passwd", ""},
      {"https://a:65536", ""},
      {"https://fd00::1", ""},
      {"https://a/?b", ""},
  };
  for (const auto& row : rows) {
    const auto server = parse_server(row.text);
    EXPECT_EQ(server ? server->url() : "", row.want) << row.text;
  }
}

TEST(Encoding, MatchesKnownValues) {
  EXPECT_EQ(url_escape("a-1.b=c,/é +"), "a-1.b%3Dc%2C%2F%C3%A9%20%2B");
  EXPECT_EQ(to_base64("any\xff"), "YW55/w==");
  EXPECT_EQ(from_base64("YW55\n/w==\n"), "any\xff");
  EXPECT_EQ(from_base64("YW55/w"), "any\xff");
  EXPECT_EQ(from_base64("YW5-"), std::nullopt);
  EXPECT_EQ(from_base64("YW==YW55"), std::nullopt);
  EXPECT_EQ(from_base64("YW55----"), std::nullopt);
  EXPECT_EQ(from_base64("YW55Y"), std::nullopt);
}

TEST(EncodingProperty, Base64RoundTripsAndAbridgedTextFitsAndIsPrintable) {
  std::mt19937 random(1);
  const char* const pieces[] = {"a", "é", "€", "😀", "\n", "\xff", "="};
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (auto count = random() % 20; count > 0; --count) text += pieces[random() % 7];
    ASSERT_EQ(from_base64(to_base64(text)), text);
    const std::size_t most = 3 + random() % 40;
    const std::string shown = abridge(text, most);
    ASSERT_LE(shown.size(), most);
    ASSERT_EQ(printable(shown), shown);
    ASSERT_EQ(shown == printable(text), printable(text).size() <= most);
  }
}

TEST(PacingProperty, BackoffDoublesWithinItsBoundsAndStartsOverWhenReset) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const Duration first = 1ms * (1 + random() % 1000);
    const Duration longest = 1ms * (1 + random() % 60'000);
    Backoff backoff(first, longest);
    Duration ceiling = std::min(first, longest);
    for (int step = 0; step < 100; ++step, ceiling = std::min(2 * ceiling, longest)) {
      const Duration pause = backoff.next();
      ASSERT_TRUE(pause >= ceiling / 2 && pause <= ceiling) << "step " << step;
    }
    backoff.reset();
    ASSERT_LE(backoff.next(), first);
  }
}

TEST(PacingProperty, ABucketGivesItsBurstAndThenNoMoreThanItsRate) {
  std::mt19937 random(1);
  TokenBucket bucket(100ms, 5);
  std::vector<Instant> taken;
  Instant now = Instant(1h);
  while (bucket.take(now)) taken.push_back(now);
  EXPECT_EQ(taken.size(), 5U);
  for (int round = 0; round < 1000; ++round) {
    now += 1ms * (random() % (round % 50 == 0 ? 5000 : 80));
    if (bucket.take(now)) {
      taken.push_back(now);
    } else {
      ASSERT_LE(bucket.next_token() - now, 100ms);
    }
    for (std::int64_t from = 0; from < std::ssize(taken); ++from) {
      ASSERT_LE(std::ssize(taken) - from, 5 + (now - taken[static_cast<std::size_t>(from)]) / 100ms);
    }
  }
}

// tests/api has the replies that a real server can be made to give.
TEST(EvictionReply, AStatusCodeAloneProvesNothing) {
  const struct {
    const char* about;
    int status;
    const char* body;
    const char* want;
  } rows[] = {
      {"a gateway's welcome page", 200, "<html>", "unanswered"},
      {"no such path", 404, R"({"kind":"Status","reason":"NotFound","details":{}})", "refused"},
      {"a lost race for the budget", 409, R"({"kind":"Status","message":"the object has been modified"})",
       "unanswered"},
      {"priority and fairness", 429, R"({"kind":"Status","details":{"retryAfterSeconds":1}})", "unanswered"},
      {"etcd is slow", 500, R"({"kind":"Status","message":"etcdserver: request timed out"})", "unanswered"},
      {"the name differs from the URL's", 400, R"({"kind":"Status","reason":"BadRequest"})", "refused"},
      {"a redirect", 302, "", "refused"},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(to_string(read_eviction_reply({.status = row.status, .body = row.body}).kind), row.want) << row.about;
  }
  const char* causes = R"({"details":{"causes":[{"message":"other"},{"reason":"DisruptionBudget","message":"web"}]}})";
  EXPECT_EQ(read_eviction_reply({.status = 429, .body = causes}).detail, "web");
}

}  // namespace
}  // namespace sublet::kube
