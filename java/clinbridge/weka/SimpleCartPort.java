package clinbridge.weka;

import java.util.Arrays;
import weka.core.Instances;
import weka.core.OptionMetadata;

/** A port of Weka's SimpleCart: a Gini tree with minimal cost-complexity pruning. */
public class SimpleCartPort extends TreeLearner {
  private static final long serialVersionUID = 1L;

  private double minNumObj = 2;
  private int numFoldsPruning = 5;
  private boolean unpruned;
  private boolean exhaustive;
  private boolean useOneSE;
  private double sizePer = 1;

  @Override
  public String globalInfo() {
    return "CART decision tree (port of SimpleCart)";
  }

  @Override
  Tree[] fit(Instances data) {
    double[] equal = new double[data.numAttributes()];
    Arrays.fill(equal, 1);
    GiniSplitter splitter = new GiniSplitter(minNumObj, equal, exhaustive);
    CostComplexity pruning = new CostComplexity(numFoldsPruning, getSeed(), sizePer, useOneSE);
    Sample all = Sample.sorted(new Table(data));
    return new Tree[] {unpruned ? Tree.grow(all, splitter) : pruning.fit(all, all.rows, splitter)};
  }

  @OptionMetadata(
      displayName = "minNumObj",
      description = "Least number of rows in a leaf (default 2).",
      commandLineParamName = "M",
      commandLineParamSynopsis = "-M <num>",
      displayOrder = 1)
  public double getMinNumObj() {
    return minNumObj;
  }

  public void setMinNumObj(double value) {
    minNumObj = value;
  }

  @OptionMetadata(
      displayName = "numFoldsPruning",
      description = "Folds of the pruning cross-validation (default 5).",
      commandLineParamName = "N",
      commandLineParamSynopsis = "-N <num>",
      displayOrder = 2)
  public int getNumFoldsPruning() {
    return numFoldsPruning;
  }

  public void setNumFoldsPruning(int value) {
    numFoldsPruning = value;
  }

  @OptionMetadata(
      displayName = "unpruned",
      description = "Do not prune.",
      commandLineParamName = "U",
      commandLineParamSynopsis = "-U",
      commandLineParamIsFlag = true,
      displayOrder = 3)
  public boolean getUnpruned() {
    return unpruned;
  }

  public void setUnpruned(boolean value) {
    unpruned = value;
  }

  @OptionMetadata(
      displayName = "exhaustive",
      description = "With more than two classes, try every set of a nominal attribute's levels.",
      commandLineParamName = "H",
      commandLineParamSynopsis = "-H",
      commandLineParamIsFlag = true,
      displayOrder = 4)
  public boolean getExhaustive() {
    return exhaustive;
  }

  public void setExhaustive(boolean value) {
    exhaustive = value;
  }

  @OptionMetadata(
      displayName = "useOneSE",
      description = "Prune to the smallest tree within one standard error of the best.",
      commandLineParamName = "A",
      commandLineParamSynopsis = "-A",
      commandLineParamIsFlag = true,
      displayOrder = 5)
  public boolean getUseOneSE() {
    return useOneSE;
  }

  public void setUseOneSE(boolean value) {
    useOneSE = value;
  }

  @OptionMetadata(
      displayName = "sizePer",
      description = "Proportion of the rows that the pruning cross-validation uses (default 1).",
      commandLineParamName = "C",
      commandLineParamSynopsis = "-C <num>",
      displayOrder = 6)
  public double getSizePer() {
    return sizePer;
  }

  public void setSizePer(double value) {
    sizePer = value;
  }

  public static void main(String[] args) {
    runClassifier(new SimpleCartPort(), args);
  }
}
