package clinbridge.weka;

import java.util.Arrays;
import weka.core.Utils;

/**
 * The credal tree's choice of a split, by imprecise information gain.
 *
 * @param maxDepth negative for no limit
 */
record CredalSplitter(UpperEntropy entropy, double minBranch, int maxDepth)
    implements Tree.Splitter {
  private static final double LEAST_GAIN = 1e-6;

  @Override
  public Split choose(Sample sample, int depth) {
    if (sample.weight() < 2 * minBranch || depth == maxDepth) {
      return null;
    }
    Split best = null;
    double bestGain = LEAST_GAIN;
    for (int attribute : sample.table.predictors) {
      Split split = candidate(sample, attribute);
      double[][] counts = split == null ? null : counts(sample, split);
      double gain = counts == null ? 0 : entropy.gain(sample.counts, counts);
      if (gain > bestGain) {
        bestGain = gain;
        best = split;
      }
    }
    if (best == null) {
      return null;
    }
    long large = Arrays.stream(counts(sample, best)).filter(b -> Utils.sum(b) >= minBranch).count();
    return large >= 2 ? best : null;
  }

  private Split candidate(Sample sample, int attribute) {
    if (sample.table.levels[attribute] > 0) {
      return Split.byLevel(attribute, sample.table.levels[attribute]);
    }
    Split.Scored best =
        Thresholds.best(sample, attribute, (left, right) -> -entropy.after(left, right));
    return best == null ? null : best.split();
  }

  /** Class weights by branch, with the missing shared out; null if every row lacks a value. */
  private static double[][] counts(Sample sample, Split split) {
    double[][] counts = sample.knownCounts(split);
    if (Arrays.stream(counts).allMatch(branch -> Utils.sum(branch) == 0)) {
      return null;
    }
    double[] proportions = Tree.proportions(counts);
    double[] missing = sample.missingCounts(split.attribute());
    for (int branch = 0; branch < counts.length; branch++) {
      for (int c = 0; c < missing.length; c++) {
        counts[branch][c] += proportions[branch] * missing[c];
      }
    }
    return counts;
  }
}
