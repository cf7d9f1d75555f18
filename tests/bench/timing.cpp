#include "tests/bench/timing.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <stdexcept>

#include "analyzers/read/file_data.h"

namespace linkmend::bench {
namespace {

std::string contents(const std::string& path) {
  const auto data = FileData::read(path);
  return data ? std::string(data->bytes()) : "";
}

double run(Words command, const std::string& output) {
  std::vector<char*> argv;
  for (auto& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  const std::string errors = getenv("BENCH_DIR") + std::string("/errors");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t pid = 0;
  int status = -1;
  const auto start = std::chrono::steady_clock::now();
  if (posix_spawnp(&pid, argv[0], &actions, nullptr, argv.data(), environ) == 0) waitpid(pid, &status, 0);
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0 || mentions(contents(errors), "linkmend: ")) {
    throw std::runtime_error(concat(shell_line(command).substr(0, 300), "\n", contents(errors)));
  }
  return elapsed.count();
}

}  // namespace

std::vector<double> medians(const std::vector<Words>& commands, int rounds) {
  std::vector<std::vector<double>> times(commands.size());
  for (int round = -1; round < rounds; ++round) {
    for (std::size_t at = 0; at < commands.size(); ++at) {
      const double time = run(commands[at], "/dev/null");
      if (round >= 0) times[at].push_back(time);  // the first round warms the caches
    }
  }
  std::vector<double> middles;
  for (auto& series : times) {
    std::sort(series.begin(), series.end());
    middles.push_back(series[series.size() / 2]);
  }
  return middles;
}

std::string shell(const std::string& script) {
  const std::string output = getenv("BENCH_DIR") + std::string("/output");
  run({"bash", "-ec", script}, output);
  return std::string(trim(contents(output)));
}

void print_row(const std::string& work, double ours, const std::string& peer_name, double peer, double goal) {
  std::printf("| %s | %.2f | %s | %.2f | %.3f |", work.c_str(), ours, peer_name.c_str(), peer, ours / peer);
  if (goal > 0) std::printf(" %.2f%s", goal, ours / peer > goal ? ", missed" : "");
  std::puts(" |");
  std::fflush(stdout);
}

}  // namespace linkmend::bench
