package clinbridge.weka;

import java.io.Serializable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import weka.core.Attribute;
import weka.core.Utils;

/** A test of one attribute: a threshold if it is numeric, or else a branch for each level. */
record Split(int attribute, int branches, double threshold, int[] branchOfLevel)
    implements Serializable {
  // The value that Java gives a record, and so the one in saved models.
  private static final long serialVersionUID = 0L;

  static final int MISSING = -1;

  /** A split and how good it is; more is better. */
  record Scored(Split split, double score) {}

  /** Values below the threshold take the first branch. */
  static Split below(int attribute, double threshold) {
    return new Split(attribute, 2, threshold, null);
  }

  static Split byLevel(int attribute, int levels) {
    return new Split(attribute, levels, Double.NaN, IntStream.range(0, levels).toArray());
  }

  static Split inTwoSets(int attribute, int[] sideOfLevel) {
    return new Split(attribute, 2, Double.NaN, sideOfLevel);
  }

  int branchOf(double value) {
    if (Double.isNaN(value)) {
      return MISSING;
    }
    if (branchOfLevel != null) {
      return branchOfLevel[(int) value];
    }
    return value < threshold ? 0 : 1;
  }

  String describe(int branch, Attribute tested) {
    if (branchOfLevel == null) {
      return tested.name() + (branch == 0 ? " < " : " >= ") + Utils.doubleToString(threshold, 6);
    }
    return IntStream.range(0, branchOfLevel.length)
        .filter(level -> branchOfLevel[level] == branch)
        .mapToObj(tested::value)
        .collect(Collectors.joining("|", tested.name() + " = ", ""));
  }
}
