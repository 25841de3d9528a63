package clinbridge.weka;

import java.util.function.ToDoubleBiFunction;
import weka.core.Utils;

/** Scores two-way splits of one attribute at one node, counting in the rows that lack a value. */
final class GiniDecrease implements ToDoubleBiFunction<double[], double[]> {
  private final double[] missing;
  private final double missingWeight;
  private final double weight;
  private final double impurity;

  GiniDecrease(Sample sample, int attribute) {
    missing = sample.missingCounts(attribute);
    missingWeight = Utils.sum(missing);
    weight = sample.weight();
    impurity = impurity(sample.counts, 0, weight);
  }

  /** The arguments are the class weights on each side, of the rows that have a value. */
  @Override
  public double applyAsDouble(double[] left, double[] right) {
    double leftWeight = Utils.sum(left);
    double rightWeight = Utils.sum(right);
    double leftShare = 0;
    double rightShare = 0;
    if (missingWeight > 0) {
      leftShare = leftWeight / (leftWeight + rightWeight);
      rightShare = rightWeight / (leftWeight + rightWeight);
      leftWeight += leftShare * missingWeight;
      rightWeight += rightShare * missingWeight;
    }
    return impurity
        - leftWeight / weight * impurity(left, leftShare, leftWeight)
        - rightWeight / weight * impurity(right, rightShare, rightWeight);
  }

  private double impurity(double[] known, double proportionOfMissing, double total) {
    double squares = 0;
    for (int c = 0; c < known.length; c++) {
      double proportion = (known[c] + proportionOfMissing * missing[c]) / total;
      squares += proportion * proportion;
    }
    return 1 - squares;
  }
}
