// Start with the first K houses, then move one depot at a time while that helps.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

int main() {
  const char* given = std::getenv("STEPS");
  const int steps = given ? std::atoi(given) : 200;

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
      for (int d : depots) {
        double dx = x[i] - x[d], dy = y[i] - y[d];
        nearest = std::min(nearest, dx * dx + dy * dy);
      }
      sum += std::sqrt(nearest);
    }
    return sum;
  };

  std::mt19937 random(1);
  double best = cost();
  for (int step = 0; step < steps; step++) {
    int d = random() % k, house = random() % n, before = depots[d];
    if (std::count(depots.begin(), depots.end(), house)) continue;
    depots[d] = house;
    if (double now = cost(); now < best) best = now;
    else depots[d] = before;
  }
  for (int d : depots) std::printf("%d\n", d);
}
