package clinbridge.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.NormalizableDistance;
import weka.core.Utils;

/** Moves whole tables in and out of Weka, since a call from Python for each row is slow. */
public final class WekaBatch {
  private WekaBatch() {}

  /**
   * An empty table whose last attribute is a nominal class. Training and prediction must share one
   * header: Weka goes by a level's position and does not notice if its name differs.
   */
  public static Instances header(String[] inputs, int[] levels, int[] classOrder) {
    ArrayList<Attribute> attributes = new ArrayList<>();
    for (int j = 0; j < levels.length; j++) {
      String name = inputs[j];
      attributes.add(
          levels[j] == 0 ? new Attribute(name) : new Attribute(name, names("l", levels[j])));
    }
    // Some learners mix the text of a row into their seed, so these names are part of the result.
    // They sort in the order of the class codes, whatever order the header lists them in.
    int classes = classOrder.length;
    List<String> outcomes = classes == 2 ? List.of("neg", "pos") : names("c", classes);
    String target = "outcome";
    while (Arrays.asList(inputs).contains(target)) {
      target += "_";
    }
    List<String> declared = Arrays.stream(classOrder).mapToObj(outcomes::get).toList();
    attributes.add(new Attribute(target, declared));
    Instances header = new Instances("table", attributes, 0);
    header.setClassIndex(levels.length);
    return header;
  }

  /** Fills a copy of the header from inputs given row by row. Outcome and weights may be null. */
  public static Instances table(
      Instances header, double[] inputs, int[] outcome, double[] weights) {
    int width = header.numAttributes() - 1;
    int rows = inputs.length / width;
    Instances table = new Instances(header, rows);
    for (int i = 0; i < rows; i++) {
      double[] values = Arrays.copyOfRange(inputs, i * width, (i + 1) * width + 1);
      values[width] = outcome == null ? Utils.missingValue() : outcome[i];
      table.add(new DenseInstance(weights == null ? 1 : weights[i], values));
    }
    return table;
  }

  /**
   * For each row, the class distribution and then the label, which is NaN if none was given. If a
   * distance is given, what each row does to its normalising ranges is undone before the next.
   */
  public static double[] predict(Classifier classifier, Instances table, NormalizableDistance kept)
      throws Exception {
    double[][] ranges = kept == null ? new double[0][] : kept.getRanges();
    double[][] trained = Arrays.stream(ranges).map(double[]::clone).toArray(double[][]::new);
    boolean ownLabels =
        classifier.getClass().getMethod("classifyInstance", Instance.class).getDeclaringClass()
            != AbstractClassifier.class;
    int classes = table.numClasses();
    double[] answer = new double[table.size() * (classes + 1)];
    int at = 0;
    for (Instance row : table) {
      double[] scores = classifier.distributionForInstance(row);
      System.arraycopy(scores, 0, answer, at, classes);
      at += classes;
      int best = Utils.maxIndex(scores);
      double likeliest = scores[best] > 0 ? best : Utils.missingValue();
      answer[at++] = ownLabels ? classifier.classifyInstance(row) : likeliest;
      for (int j = 0; j < trained.length; j++) {
        kept.getRanges()[j] = trained[j].clone();
      }
    }
    return answer;
  }

  /**
   * The rows that Weka's cross-validation trains and tests on, in the order that it uses them: for
   * each fold, an array of training rows and then one of test rows.
   */
  public static int[][] folds(int[] outcome, int classes, int folds, long seed) {
    double[] numbers = new double[outcome.length];
    Arrays.setAll(numbers, row -> row);
    int[] classOrder = IntStream.range(0, classes).toArray();
    Instances header = header(new String[] {"row"}, new int[1], classOrder);
    Instances rows = table(header, numbers, outcome, null);
    Random random = new Random(seed);
    rows.randomize(random);
    rows.stratify(folds);
    int[][] answer = new int[2 * folds][];
    for (int fold = 0; fold < folds; fold++) {
      answer[2 * fold] = rowNumbers(rows.trainCV(folds, fold, random));
      answer[2 * fold + 1] = rowNumbers(rows.testCV(folds, fold));
    }
    return answer;
  }

  private static int[] rowNumbers(Instances rows) {
    return rows.stream().mapToInt(row -> (int) row.value(0)).toArray();
  }

  private static List<String> names(String prefix, int count) {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      names.add(String.format(Locale.ROOT, "%s%04d", prefix, i));
    }
    return names;
  }
}
