package clinbridge.weka;

import java.io.Serializable;
import weka.core.Utils;

/** A node of a {@link Tree}. It names other nodes by position, so that saving does not recurse. */
final class Node implements Serializable {
  private static final long serialVersionUID = 1L;

  /** -1 at the root. */
  final int parent;

  /** Which of its parent's branches this is. */
  final int branch;

  /** 0 at the root. */
  final int depth;

  /** The training weight of each class. */
  final double[] counts;

  /** Null at a leaf. */
  Split split;

  int[] children;

  /**
   * The proportions in which a row with a missing value is divided among the children. Saved models
   * hold the field under this name.
   */
  double[] shares;

  Node(int parent, int branch, int depth, double[] counts) {
    this.parent = parent;
    this.branch = branch;
    this.depth = depth;
    this.counts = counts;
  }

  boolean isLeaf() {
    return split == null;
  }

  double weight() {
    return Utils.sum(counts);
  }

  int majority() {
    return Utils.maxIndex(counts);
  }

  /** The training weight that this node gets wrong as a leaf. */
  double errors() {
    return weight() - counts[majority()];
  }
}
