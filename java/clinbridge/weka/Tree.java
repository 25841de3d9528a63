package clinbridge.weka;

import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import weka.core.Instances;
import weka.core.Utils;

/** A classification tree: splits and class counts, and no training rows. Nothing here recurses. */
final class Tree implements Serializable {
  private static final long serialVersionUID = 1L;

  /** In pre-order, so that reading backwards meets children before their parent. */
  final Node[] nodes;

  /** What tells one kind of tree from another as it grows. */
  interface Splitter {
    /** The split of an impure node, or null to leave it a leaf. */
    Split choose(Sample sample, int depth);
  }

  /** Told of each node that a row reaches, and of the fraction of the row that gets there. */
  interface Visitor {
    void visit(int node, double fraction);
  }

  private record Pending(Sample sample, int parent, int branch, int depth) {}

  private record Arrival(int node, double fraction) {}

  private Tree(List<Node> nodes) {
    this.nodes = nodes.toArray(Node[]::new);
  }

  static Tree grow(Sample root, Splitter splitter) {
    List<Node> nodes = new ArrayList<>();
    Deque<Pending> stack = new ArrayDeque<>(List.of(new Pending(root, -1, 0, 0)));
    while (!stack.isEmpty()) {
      Pending next = stack.pop();
      Sample sample = next.sample;
      Node node = new Node(next.parent, next.branch, next.depth, sample.counts.clone());
      int position = append(nodes, node);
      node.split = sample.isPure() ? null : splitter.choose(sample, node.depth);
      if (!node.isLeaf()) {
        node.shares = proportions(sample.knownCounts(node.split));
        node.children = new int[node.shares.length];
        Sample[] parts = sample.divide(node.split, node.shares);
        for (int branch = parts.length - 1; branch >= 0; branch--) {
          stack.push(new Pending(parts[branch], position, branch, node.depth + 1));
        }
      }
    }
    return new Tree(nodes);
  }

  /** Each branch's proportion of the weight in a table of branches by classes. */
  static double[] proportions(double[][] counts) {
    double[] weights = Arrays.stream(counts).mapToDouble(Utils::sum).toArray();
    Utils.normalize(weights);
    return weights;
  }

  private static int append(List<Node> nodes, Node node) {
    if (node.parent >= 0) {
      nodes.get(node.parent).children[node.branch] = nodes.size();
    }
    nodes.add(node);
    return nodes.size() - 1;
  }

  /** A copy without the nodes that pruning has cut off. */
  Tree compact() {
    List<Node> kept = new ArrayList<>();
    int[] moved = new int[nodes.length];
    for (int i = 0; i < nodes.length; i++) {
      Node old = nodes[i];
      if (i > 0 && (moved[old.parent] < 0 || nodes[old.parent].isLeaf())) {
        moved[i] = -1;
        continue;
      }
      Node copy = new Node(i == 0 ? -1 : moved[old.parent], old.branch, old.depth, old.counts);
      if (!old.isLeaf()) {
        copy.split = old.split;
        copy.shares = old.shares;
        copy.children = new int[old.children.length];
      }
      moved[i] = append(kept, copy);
    }
    return new Tree(kept);
  }

  /** Sends a row, given as its value of each attribute, from the root to the leaves. */
  void descend(IntToDoubleFunction row, Visitor visitor) {
    Deque<Arrival> stack = new ArrayDeque<>(1);
    stack.push(new Arrival(0, 1));
    while (!stack.isEmpty()) {
      Arrival next = stack.pop();
      visitor.visit(next.node, next.fraction);
      Node node = nodes[next.node];
      if (node.isLeaf()) {
        continue;
      }
      int branch = node.split.branchOf(row.applyAsDouble(node.split.attribute()));
      if (branch != Split.MISSING) {
        stack.push(new Arrival(node.children[branch], next.fraction));
        continue;
      }
      for (int each = node.children.length - 1; each >= 0; each--) {
        if (node.shares[each] > 0) {
          stack.push(new Arrival(node.children[each], next.fraction * node.shares[each]));
        }
      }
    }
  }

  /** The node whose counts answer for this one: itself, or its parent if no row reached it. */
  Node source(int node) {
    return nodes[node].weight() > 0 ? nodes[node] : nodes[nodes[node].parent];
  }

  double[] distribution(IntToDoubleFunction row) {
    double[] mixed = new double[nodes[0].counts.length];
    descend(
        row,
        (node, fraction) -> {
          if (nodes[node].isLeaf()) {
            Node source = source(node);
            double weight = source.weight();
            for (int c = 0; c < mixed.length; c++) {
              mixed[c] += fraction * (source.counts[c] / weight);
            }
          }
        });
    // Rounding in a mix of several leaves can otherwise give a proportion just above 1.
    Arrays.setAll(mixed, c -> Math.min(mixed[c], 1));
    return mixed;
  }

  /** One line for each branch; a leaf shows its class, its weight and the weight it gets wrong. */
  String describe(Instances header) {
    StringBuilder text = new StringBuilder();
    int leaves = 0;
    for (int i = 0; i < nodes.length; i++) {
      Node node = nodes[i];
      if (i > 0) {
        Split split = nodes[node.parent].split;
        text.append('\n').append("|  ".repeat(node.depth - 1));
        text.append(split.describe(node.branch, header.attribute(split.attribute())));
      }
      if (node.isLeaf()) {
        leaves++;
        text.append(": ").append(header.classAttribute().value(source(i).majority()));
        text.append(" (").append(Utils.doubleToString(node.weight(), 2));
        text.append('/').append(Utils.doubleToString(node.errors(), 2)).append(')');
      }
    }
    return text.toString().strip() + "\n\nLeaves: " + leaves + "\nNodes: " + nodes.length + "\n";
  }
}
