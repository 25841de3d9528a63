package clinbridge.weka;

import weka.core.Utils;

/**
 * The greatest entropy, in bits, that the imprecise Dirichlet model allows for some class counts.
 *
 * @param s the model's imprecision; at 0 this is Shannon's entropy
 */
record UpperEntropy(double s) {
  private static final double LOG_2 = Math.log(2);

  double of(double... counts) {
    double total = Utils.sum(counts) + s;
    double level = level(counts, total);
    double entropy = 0;
    for (double count : counts) {
      double proportion = Math.max(count, level) / total;
      entropy -= proportion > 0 ? proportion * Math.log(proportion) : 0;
    }
    return entropy / LOG_2;
  }

  /** The mean over the branches of a split, by their weight. */
  double after(double[]... branches) {
    double sum = 0;
    double total = 0;
    for (double[] branch : branches) {
      double weight = Utils.sum(branch);
      sum += weight > 0 ? weight * of(branch) : 0;
      total += weight;
    }
    return sum / total;
  }

  /** The imprecise information gain, which can be negative. */
  double gain(double[] node, double[]... branches) {
    return of(node) - after(branches);
  }

  /** The height that the smallest counts reach when s is spent on levelling them. */
  private double level(double[] counts, double total) {
    double level = total / counts.length;
    while (true) {
      double pooled = s;
      int raised = 0;
      for (double count : counts) {
        if (count <= level) {
          pooled += count;
          raised++;
        }
      }
      if (raised == 0 || !(pooled / raised < level)) {
        return level;
      }
      level = pooled / raised;
    }
  }
}
