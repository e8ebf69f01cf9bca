// A small annealer for the travelling salesman, for benchmarks/tuner_games.py to tune.
// Each line of input is one game: CASE SEED HOT COLD NEAR MOVE LONGEST COOLING.
// The answer is Beardwood's estimate of the shortest tour, divided by the length found.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <map>
#include <numeric>
#include <string>
#include <vector>
using namespace std;

const int ITERATIONS = 15000;

struct Random {
    uint64_t state;
    uint32_t next() { return (state = state * 6364136223846793005ULL + 1442695040888963407ULL) >> 32; }
    int below(int n) { return uint64_t(next()) * n >> 32; }
    double unit() { return (next() + 0.5) / 4294967296.0; }
};

struct Case {
    int n;
    vector<vector<float>> distance;
    vector<vector<int>> nearest;

    explicit Case(int number) {
        Random random{uint64_t(number) * 0x9E3779B97F4A7C15ULL};
        n = 60 + random.below(41);
        vector<double> x(n), y(n);
        for (int i = 0; i < n; i++) x[i] = random.unit(), y[i] = random.unit();
        for (int i = 0; i < n; i++) {
            vector<float> row(n);
            for (int j = 0; j < n; j++) row[j] = hypot(x[i] - x[j], y[i] - y[j]);
            vector<int> order(n);
            iota(order.begin(), order.end(), 0);
            sort(order.begin(), order.end(), [&](int a, int b) { return row[a] < row[b]; });
            distance.push_back(row);
            nearest.push_back(order);
        }
    }
};

int main() {
    map<int, Case> cases;
    int number, near, longest;
    uint64_t seed;
    double hot, cold, move;
    string cooling;
    while (cin >> number >> seed >> hot >> cold >> near >> move >> longest >> cooling) {
        const Case& c = cases.try_emplace(number, number).first->second;
        const int n = c.n;
        Random random{seed * 0x9E3779B97F4A7C15ULL};
        vector<int> tour(n), place(n);
        iota(tour.begin(), tour.end(), 0);
        place = tour;
        auto d = [&](int i, int j) { return c.distance[tour[(i + n) % n]][tour[(j + n) % n]]; };
        double temperature = hot;
        for (int step = 0; step < ITERATIONS; step++) {
            if (step % 100 == 0) {
                double t = double(step) / ITERATIONS;
                if (cooling == "geometric") temperature = hot * pow(cold / hot, t);
                if (cooling == "linear") temperature = hot + (cold - hot) * t;
                if (cooling == "inverse") temperature = 1 / ((1 - t) / hot + t / cold);
            }
            int i = random.below(n), j = place[c.nearest[tour[i]][1 + random.below(near)]];
            double allowed = -temperature * logf(random.unit());
            int first, last;
            if (random.unit() < move) {  // move the stretch i..k to follow j
                int k = i + random.below(longest);
                if (k >= n || (j >= i - 1 && j <= k) || (i == 0 && j == n - 1)) continue;
                double added = d(i - 1, k + 1) + d(j, i) + d(k, j + 1);
                if (added - d(i - 1, i) - d(k, k + 1) - d(j, j + 1) > allowed) continue;
                first = min(i, j + 1), last = max(k, j);
                rotate(&tour[first], &tour[j < i ? i : k + 1], &tour[last] + 1);
            } else {  // 2-opt
                if (d(i, j) + d(i + 1, j + 1) - d(i, i + 1) - d(j, j + 1) > allowed) continue;
                first = min(i, j) + 1, last = max(i, j);
                reverse(&tour[first], &tour[last] + 1);
            }
            for (int p = first; p <= last; p++) place[tour[p]] = p;
        }
        double length = 0;
        for (int i = 0; i < n; i++) length += d(i, i + 1);
        cout << (0.7124 * sqrt(n) + 0.63) / length << endl;
    }
}
