package clinbridge.weka;

import java.util.Arrays;
import java.util.stream.IntStream;
import weka.core.Utils;

/**
 * The rows at one node of a growing tree. A row may be repeated, or present with part of its
 * weight. Samples cut from a sorted one inherit its order, so that a table is sorted only once.
 */
final class Sample {
  final Table table;
  final int[] rows;

  /** For each numeric attribute, the rows that have it by rising value; null where not sorted. */
  final int[][] sorted;

  /** The weight of each class. */
  final double[] counts;

  private final double[] weights;
  private final Scratch scratch;

  /** Arrays indexed by table row, shared by all samples of a table to spare allocation. */
  private static final class Scratch {
    final double[] weights;
    final int[] branches;
    Sample owner;

    Scratch(int size) {
      weights = new double[size];
      branches = new int[size];
    }
  }

  private Sample(Table table, int[] rows, double[] weights, int[][] sorted, Scratch scratch) {
    this.table = table;
    this.rows = rows;
    this.weights = weights;
    this.sorted = sorted;
    this.scratch = scratch;
    counts = new double[table.numClasses];
    for (int i = 0; i < rows.length; i++) {
      counts[table.classes[rows[i]]] += weights[i];
    }
  }

  static Sample unsorted(Table table) {
    int[] rows = IntStream.range(0, table.size()).toArray();
    int[][] sorted = new int[table.columns.length][];
    return new Sample(table, rows, table.weights, sorted, new Scratch(table.size()));
  }

  static Sample sorted(Table table) {
    Sample all = unsorted(table);
    for (int attribute : table.predictors) {
      if (table.levels[attribute] == 0) {
        all.sorted[attribute] = table.sortedRows(attribute);
      }
    }
    return all;
  }

  /** The chosen rows, repeats included. This sample must hold each of its table's rows once. */
  Sample select(int[] chosen) {
    int[] copies = new int[table.size()];
    for (int row : chosen) {
      copies[row]++;
    }
    int[][] orders = new int[sorted.length][];
    int[] buffer = new int[chosen.length];
    for (int attribute = 0; attribute < sorted.length; attribute++) {
      if (sorted[attribute] != null) {
        int size = 0;
        for (int row : sorted[attribute]) {
          for (int copy = 0; copy < copies[row]; copy++) {
            buffer[size++] = row;
          }
        }
        orders[attribute] = Arrays.copyOf(buffer, size);
      }
    }
    double[] initial = Arrays.stream(chosen).mapToDouble(row -> table.weights[row]).toArray();
    return new Sample(table, chosen, initial, orders, scratch);
  }

  double weight() {
    return Utils.sum(counts);
  }

  boolean isPure() {
    return Arrays.stream(counts).filter(count -> count > 0).count() < 2;
  }

  /** The weights, indexed by table row. Valid until another sample of the table is asked. */
  double[] weightsByRow() {
    if (scratch.owner != this) {
      for (int i = 0; i < rows.length; i++) {
        scratch.weights[rows[i]] = weights[i];
      }
      scratch.owner = this;
    }
    return scratch.weights;
  }

  /** Class weights of the rows that lack an attribute. */
  double[] missingCounts(int attribute) {
    double[] missing = new double[table.numClasses];
    if (sorted[attribute] == null || sorted[attribute].length < rows.length) {
      for (int i = 0; i < rows.length; i++) {
        if (Double.isNaN(table.columns[attribute][rows[i]])) {
          missing[table.classes[rows[i]]] += weights[i];
        }
      }
    }
    return missing;
  }

  /** Class weights in each branch of a split, of the rows that have its attribute. */
  double[][] knownCounts(Split split) {
    double[][] known = new double[split.branches()][table.numClasses];
    double[] column = table.columns[split.attribute()];
    for (int i = 0; i < rows.length; i++) {
      int branch = split.branchOf(column[rows[i]]);
      if (branch != Split.MISSING) {
        known[branch][table.classes[rows[i]]] += weights[i];
      }
    }
    return known;
  }

  /** One sample for each branch. Rows that lack the attribute are divided in these proportions. */
  Sample[] divide(Split split, double[] proportions) {
    int[] branches = scratch.branches;
    int[] sizes = new int[proportions.length];
    int lacking = 0;
    for (int row : rows) {
      branches[row] = split.branchOf(table.columns[split.attribute()][row]);
      if (branches[row] == Split.MISSING) {
        lacking++;
      } else {
        sizes[branches[row]]++;
      }
    }
    for (int branch = 0; branch < proportions.length; branch++) {
      sizes[branch] += proportions[branch] > 0 ? lacking : 0;
    }
    int[][][] orders = new int[proportions.length][sorted.length][];
    for (int attribute = 0; attribute < sorted.length; attribute++) {
      if (sorted[attribute] != null) {
        int[][] dealt = deal(sorted[attribute], proportions, sizes);
        for (int branch = 0; branch < proportions.length; branch++) {
          orders[branch][attribute] = dealt[branch];
        }
      }
    }
    double[] current = weightsByRow();
    int[][] members = deal(rows, proportions, sizes);
    Sample[] parts = new Sample[proportions.length];
    for (int branch = 0; branch < proportions.length; branch++) {
      double proportion = proportions[branch];
      double[] carried =
          Arrays.stream(members[branch])
              .mapToDouble(row -> current[row] * (branches[row] == Split.MISSING ? proportion : 1))
              .toArray();
      parts[branch] = new Sample(table, members[branch], carried, orders[branch], scratch);
    }
    return parts;
  }

  /** Deals rows to the branches noted in the scratch space, keeping their order. */
  private int[][] deal(int[] order, double[] proportions, int[] sizes) {
    int[][] dealt = new int[sizes.length][];
    Arrays.setAll(dealt, branch -> new int[sizes[branch]]);
    int[] filled = new int[sizes.length];
    for (int row : order) {
      int branch = scratch.branches[row];
      if (branch != Split.MISSING) {
        dealt[branch][filled[branch]++] = row;
        continue;
      }
      for (int each = 0; each < sizes.length; each++) {
        if (proportions[each] > 0) {
          dealt[each][filled[each]++] = row;
        }
      }
    }
    for (int branch = 0; branch < sizes.length; branch++) {
      if (filled[branch] < sizes[branch]) {
        dealt[branch] = Arrays.copyOf(dealt[branch], filled[branch]);
      }
    }
    return dealt;
  }
}
