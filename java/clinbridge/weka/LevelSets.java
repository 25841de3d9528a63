package clinbridge.weka;

import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import weka.core.Utils;
import weka.core.matrix.Matrix;

/** The search for the best division of a nominal attribute's levels into two sets. */
final class LevelSets {
  private static final int ALWAYS_EXHAUSTIVE = 4;
  private static final int MOST_EXHAUSTIVE = 20;

  private final Sample sample;
  private final int attribute;
  private final GiniDecrease criterion;

  /** Class weights by level. */
  private final double[][] counts;

  private final int[] present;

  LevelSets(Sample sample, int attribute) {
    this.sample = sample;
    this.attribute = attribute;
    criterion = new GiniDecrease(sample, attribute);
    counts = sample.knownCounts(Split.byLevel(attribute, sample.table.levels[attribute]));
    present = IntStream.range(0, counts.length).filter(l -> Utils.sum(counts[l]) > 0).toArray();
  }

  /** The best split, or null if fewer than two levels are present. */
  Split.Scored best(boolean exhaustive) {
    if (present.length < 2) {
      return null;
    }
    if (sample.table.numClasses == 2) {
      return bestPrefix(firstClassShares());
    }
    if (exhaustive || present.length <= ALWAYS_EXHAUSTIVE) {
      return bestSubset();
    }
    return bestPrefix(principalScores());
  }

  /** By level. The original takes these from the rows' initial weights, not their fractions. */
  private double[] firstClassShares() {
    Table table = sample.table;
    double[][] initial = new double[counts.length][2];
    for (int row : sample.rows) {
      double level = table.columns[attribute][row];
      if (!Double.isNaN(level)) {
        initial[(int) level][table.classes[row]] += table.weights[row];
      }
    }
    return Arrays.stream(initial).mapToDouble(level -> level[0] / Utils.sum(level)).toArray();
  }

  /** By level: its class proportions on their first principal axis (Coppersmith et al. 1999). */
  private double[] principalScores() {
    int numClasses = sample.table.numClasses;
    double[] overall = total(i -> true);
    Utils.normalize(overall);
    Matrix centred = new Matrix(counts.length, numClasses);
    Matrix weighted = new Matrix(counts.length, numClasses);
    for (int level : present) {
      double weight = Utils.sum(counts[level]);
      for (int c = 0; c < numClasses; c++) {
        centred.set(level, c, counts[level][c] / weight - overall[c]);
        weighted.set(level, c, centred.get(level, c) * Math.sqrt(weight));
      }
    }
    // The eigenvalues of a symmetric matrix come in rising order.
    Matrix axes = weighted.transpose().times(weighted).eig().getV();
    Matrix first = axes.getMatrix(0, numClasses - 1, numClasses - 1, numClasses - 1);
    return centred.times(first).getColumnPackedCopy();
  }

  private Split.Scored bestPrefix(double[] keys) {
    int[] order =
        IntStream.range(0, present.length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> keys[present[i]]))
            .mapToInt(Integer::intValue)
            .toArray();
    int[] rank = new int[order.length];
    double[] left = new double[sample.table.numClasses];
    double[] right = total(i -> true);
    double[] scores = new double[order.length - 1];
    for (int i = 0; i < order.length; i++) {
      rank[order[i]] = i;
    }
    for (int i = 0; i < scores.length; i++) {
      for (int c = 0; c < left.length; c++) {
        left[c] += counts[present[order[i]]][c];
        right[c] -= counts[present[order[i]]][c];
      }
      scores[i] = criterion.applyAsDouble(left, right);
    }
    int last = Utils.maxIndex(scores);
    return new Split.Scored(split(i -> rank[i] <= last), scores[last]);
  }

  private Split.Scored bestSubset() {
    Checks.require(
        present.length <= MOST_EXHAUSTIVE,
        "-H tries every set of levels, which is too slow for more than "
            + MOST_EXHAUSTIVE
            + " levels. Leave -H out.");
    // The last level always goes right, so that no division is tried twice.
    double[] scores = new double[(1 << (present.length - 1)) - 1];
    Arrays.setAll(
        scores, i -> criterion.applyAsDouble(total(bits(i + 1)), total(bits(i + 1).negate())));
    int best = Utils.maxIndex(scores);
    return new Split.Scored(split(bits(best + 1)), scores[best]);
  }

  private static IntPredicate bits(int mask) {
    return i -> (mask >> i & 1) == 1;
  }

  /** Class weights of the levels at the chosen positions of {@code present}. */
  private double[] total(IntPredicate chosen) {
    double[] total = new double[sample.table.numClasses];
    for (int i = 0; i < present.length; i++) {
      if (chosen.test(i)) {
        for (int c = 0; c < total.length; c++) {
          total[c] += counts[present[i]][c];
        }
      }
    }
    return total;
  }

  /** Absent levels join the heavier side. */
  private Split split(IntPredicate left) {
    int[] sides = new int[counts.length];
    Arrays.fill(sides, Utils.sum(total(left)) >= Utils.sum(total(left.negate())) ? 0 : 1);
    for (int i = 0; i < present.length; i++) {
      sides[present[i]] = left.test(i) ? 0 : 1;
    }
    return Split.inTwoSets(attribute, sides);
  }
}
