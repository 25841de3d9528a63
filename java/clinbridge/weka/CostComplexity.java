package clinbridge.weka;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import weka.core.Utils;

/**
 * Grows a tree and prunes it to the size that cross-validation picks (Breiman et al. 1984).
 *
 * @param fraction the proportion of the rows that the cross-validation uses
 * @param oneStandardError whether to take the smallest tree within a standard error of the best
 */
record CostComplexity(int folds, int seed, double fraction, boolean oneStandardError) {
  CostComplexity {
    Checks.require(folds >= 2, "-N, the number of pruning folds, must be 2 or more.");
    Checks.require(fraction > 0 && fraction <= 1, "-C must be above 0 and at most 1.");
  }

  /** The pruned tree of some rows of {@code all}, which holds each of its table's rows once. */
  Tree fit(Sample all, int[] rows, Tree.Splitter splitter) {
    Tree full = Tree.grow(all.select(rows), splitter);
    double[] betas = betas(full.compact(), rows.length);
    // The original leaves the last shuffled row out of every fold.
    int kept = Math.max((int) (rows.length * fraction) - 1, 0);
    Folds parts = new Folds(all.table, rows, kept, folds, seed);
    double beta = 0;
    if (betas.length > 1 && parts.count > 1) {
      beta = betas[choose(errors(all, parts, splitter, betas), rows.length)];
    }
    new WeakestLinks(full, rows.length).collapseUpTo(beta);
    return full.compact();
  }

  /** The geometric means of neighbouring alphas, one for each subtree. The tree is used up. */
  private static double[] betas(Tree tree, int rows) {
    Double[] alphas = path(tree, rows, () -> 0).keySet().toArray(Double[]::new);
    double[] betas = new double[alphas.length];
    for (int i = 0; i < alphas.length; i++) {
      // Only heavily weighted rows give an alpha above 1.
      double next = i + 1 < alphas.length ? alphas[i + 1] : Math.max(1, 2 * alphas[i]);
      betas[i] = Math.sqrt(alphas[i] * next);
    }
    return betas;
  }

  /** Collapses a tree to its root, measuring it after the first collapse at each alpha. */
  private static NavigableMap<Double, Double> path(Tree tree, int rows, DoubleSupplier measure) {
    WeakestLinks links = new WeakestLinks(tree, rows);
    NavigableMap<Double, Double> path = new TreeMap<>();
    path.put(0.0, measure.getAsDouble());
    while (links.hasNext()) {
      double alpha = links.leastAlpha();
      links.collapseNext();
      path.computeIfAbsent(alpha, unused -> measure.getAsDouble());
    }
    return path;
  }

  private static double[] errors(Sample all, Folds parts, Tree.Splitter splitter, double[] betas) {
    double[] errors = new double[betas.length];
    for (int fold = 0; fold < parts.count; fold++) {
      int[] training = parts.training(fold);
      int[] heldOut = parts.heldOut(fold);
      Tree tree = Tree.grow(all.select(training), splitter);
      NavigableMap<Double, Double> rates =
          path(tree, training.length, () -> errorRate(tree, all.table, heldOut));
      for (int i = 0; i < betas.length; i++) {
        errors[i] += rates.floorEntry(betas[i]).getValue();
      }
    }
    Utils.normalize(errors, parts.count);
    return errors;
  }

  private static double errorRate(Tree tree, Table table, int[] rows) {
    double wrong = 0;
    double total = 0;
    for (int row : rows) {
      int predicted = Utils.maxIndex(tree.distribution(a -> table.columns[a][row]));
      wrong += predicted == table.classes[row] ? 0 : table.weights[row];
      total += table.weights[row];
    }
    return wrong / total;
  }

  private int choose(double[] errors, int rows) {
    double least = errors[Utils.minIndex(errors)];
    double allowed = least + (oneStandardError ? Math.sqrt(least * (1 - least) / rows) : 0);
    int chosen = errors.length - 1;
    while (errors[chosen] > allowed) {
      chosen--;
    }
    return chosen;
  }
}
