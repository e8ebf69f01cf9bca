// Simulated annealing, from the temperature HOT down to COLD. It has one bug, for the tutorial.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

double parameter(const char* name, double otherwise) {
  const char* given = std::getenv(name);
  return given ? std::atof(given) : otherwise;
}

int main() {
  const double hot = parameter("HOT", 2000), cold = parameter("COLD", 200);
  const int steps = 1500;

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
  for (int step = 0; step < steps; step++) {
    double temperature = hot * std::pow(cold / hot, double(step) / steps);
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
