// Simulated annealing, from the temperature HOT down to COLD. It has one bug, for the tutorial.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <vector>

double parameter(const char* name, double otherwise) {
  const char* given = std::getenv(name);
  return given ? std::atof(given) : otherwise;
}

int main() {
  const double hot = parameter("HOT", 2000), cold = parameter("COLD", 200);
  const double millis = parameter("MILLIS", 0);  // With none, it takes 1,500 steps.
  auto progress = [&](int step) {
    return millis ? 1000.0 * std::clock() / CLOCKS_PER_SEC / millis : step / 1500.0;
  };

  int n, k;
  if (std::scanf("%d %d", &n, &k) != 2) return 1;
  std::vector<double> x(n), y(n);
  for (int i = 0; i < n; i++)
    if (std::scanf("%lf %lf", &x[i], &y[i]) != 2) return 1;

  std::vector<int> depots(k);
  for (int d = 0; d < k; d++) depots[d] = d;
  auto cost = [&] {
    double sum = 0;
    for (int i = 0; i < n; i++) {
      double nearest = 1e18;
      for (int d : depots)
        nearest = std::min(nearest, (x[i] - x[d]) * (x[i] - x[d]) + (y[i] - y[d]) * (y[i] - y[d]));
      sum += std::sqrt(nearest);
    }
    return sum;
  };

  std::mt19937 random(1);
  std::exponential_distribution<double> luck;
  double current = cost();
  int moves = 0;
  for (int step = 0; progress(step) < 1; step++) {
    double temperature = hot * std::pow(cold / hot, progress(step));
    if (step % 10 == 0)
      std::fprintf(stderr, "[TRACE] step=%d score=%.0f T=%.4g\n", step, current, temperature);
    int d = random() % k, house = random() % n, before = depots[d];
    // MISSING: if (std::count(depots.begin(), depots.end(), house)) continue;
    depots[d] = house;
    if (double now = cost(); now < current + temperature * luck(random)) current = now, moves++;
    else depots[d] = before;
  }
  std::fprintf(stderr, "[DATA] moves = %d\n", moves);
  for (int d : depots) std::printf("%d\n", d);
}
