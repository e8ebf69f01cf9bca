// Looks up the beliefs that Python recorded; `history.py` describes the format.

const CHANCE_OF_LEVEL = Array.from({ length: 256 }, (_, q) => Math.sin((q * Math.PI) / 510) ** 2);

/** How many of the sorted numbers are at most `limit`. */
export function countUpTo(sorted, limit) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class BeliefHistory {
  constructor(N, steps, bytes) {
    this.steps = steps;
    let start = 0;
    this.rows = steps.map(({ length }) => {
      const rows = bytes.subarray(start, start + length * N);
      start += rows.length;
      for (let i = N; i < rows.length; i++) rows[i] += rows[i - N];
      return rows;
    });
  }

  levels(wormhole, step) {
    const N = this.steps.length;
    const end = countUpTo(this.steps[wormhole], step) * N;
    return this.rows[wormhole].subarray(end - N, end);
  }

  chance(wormhole, exit, step) {
    return CHANCE_OF_LEVEL[this.levels(wormhole, step)[exit]];
  }

  chances(wormhole, step) {
    return Array.from(this.levels(wormhole, step), (level) => CHANCE_OF_LEVEL[level]);
  }
}

/** A chance, with no more digits than its level holds. */
export function percent(chance) {
  if (chance < 0.001) return "<0.1%";
  if (chance > 0.999) return ">99.9%";
  return `${(100 * chance).toFixed(chance < 0.1 || chance > 0.9 ? 1 : 0)}%`;
}
