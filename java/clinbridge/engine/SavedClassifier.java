package clinbridge.engine;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamException;
import java.lang.reflect.Field;
import java.text.ParseException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import weka.classifiers.Classifier;
import weka.classifiers.SingleClassifierEnhancer;
import weka.classifiers.functions.Logistic;
import weka.classifiers.lazy.IBk;
import weka.classifiers.misc.InputMappedClassifier;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.NormalizableDistance;
import weka.core.Utils;

/** A model file of Weka's: a classifier, followed by the header of its training table. */
public final class SavedClassifier {
  private final Classifier classifier;
  private final Instances header;
  private boolean hasAnswered;

  /** Reads the file. The message of an IOException is written for the user. */
  public SavedClassifier(String path) throws Exception {
    Object first;
    Object second;
    try (InputStream file = new BufferedInputStream(new FileInputStream(path));
        ObjectInputStream objects =
            new ObjectInputStream(path.endsWith(".gz") ? new GZIPInputStream(file) : file)) {
      first = objects.readObject();
      second = nextOrNull(objects);
    } catch (ClassNotFoundException | NoClassDefFoundError error) {
      throw new IOException(
          "it needs the Java class "
              + error.getMessage()
              + ". Add the jar of the Weka package that has it, with `clinbridge add FILE.jar`");
    } catch (InvalidClassException error) {
      throw new IOException(
          "it was saved with another version of "
              + error.classname
              + ". Give a CSV of the predictions that its own Weka makes");
    } catch (ObjectStreamException | EOFException error) {
      throw new IOException("the file is damaged");
    }
    if (!(first instanceof Classifier read)) {
      throw new IOException("it holds a " + first.getClass().getName() + ", and no classifier");
    }
    classifier = read;
    if (read instanceof InputMappedClassifier mapped) {
      second = mapped.getModelHeader(null);
    }
    if (!(second instanceof Instances table) || table.classIndex() < 0) {
      throw new IOException(
          "it was saved without its header, so its columns and levels are not known. Save it with"
              + " Weka's -d option or from the Explorer, or in Java with"
              + " SerializationHelper.writeAll(path, new Object[] {classifier, header})");
    }
    header = new Instances(table, 0);
    if (!header.classAttribute().isNominal()) {
      throw new IOException("it predicts a number, and only classifiers can be compared");
    }
    if (header.checkForAttributeType(Attribute.RELATIONAL)) {
      throw new IOException("it has a relational attribute, which a table cannot hold");
    }
  }

  public Instances header() {
    return header;
  }

  public String name() {
    Classifier inner = innermost();
    String own = classifier.getClass().getSimpleName();
    return inner == classifier ? own : own + " of " + inner.getClass().getSimpleName();
  }

  /** A two-class Logistic's effects on the log odds of the second class; otherwise none. */
  public Map<String, Double> coefficients() throws ReflectiveOperationException {
    Map<String, Double> terms = new LinkedHashMap<>();
    if (classifier.getClass() != Logistic.class || header.numClasses() != 2) {
      return terms;
    }
    // Logistic has no method that gives the names of its indicator columns.
    Field structure = Logistic.class.getDeclaredField("m_structure");
    structure.setAccessible(true);
    Instances coded = (Instances) structure.get(classifier);
    double[][] forFirstClass = ((Logistic) classifier).coefficients();
    terms.put("(Intercept)", -forFirstClass[0][0]);
    for (int j = 0, row = 1; j < coded.numAttributes(); j++) {
      if (j != coded.classIndex()) {
        terms.put(coded.attribute(j).name(), -forFirstClass[row++][0]);
      }
    }
    return terms;
  }

  /**
   * For each row, the class distribution and then the label, all NaN if there is no answer.
   *
   * @param columns the inputs in the header's order, without the class
   * @param labels for a column that is not numeric, the text at each position that it holds
   */
  public double[] predict(double[][] columns, String[][] labels) throws Exception {
    int width = header.numClasses() + 1;
    double[] answer = new double[columns[0].length * width];
    Arrays.fill(answer, Double.NaN);
    NormalizableDistance distance = normalisingDistance();
    Instances table = header.stringFreeStructure();
    Exception failure = null;
    for (int i = 0; i < columns[0].length; i++) {
      Instance row = row(table, columns, labels, i);
      if (row == null) {
        continue;
      }
      table.clear();
      table.add(row);
      try {
        System.arraycopy(
            WekaBatch.predict(classifier, table, distance), 0, answer, i * width, width);
        hasAnswered = true;
      } catch (Exception error) {
        failure = error;
      }
    }
    if (failure != null && !hasAnswered) {
      throw failure;
    }
    return answer;
  }

  /** Null if the row has a level that the header lacks, or a date in another format. */
  private static Instance row(Instances table, double[][] columns, String[][] labels, int i) {
    double[] values = new double[table.numAttributes()];
    values[table.classIndex()] = Utils.missingValue();
    for (int j = 0; j < columns.length; j++) {
      Attribute attribute = table.attribute(j < table.classIndex() ? j : j + 1);
      double value = columns[j][i];
      if (attribute.isNominal() && value >= attribute.numValues()) {
        return null;
      }
      if (attribute.isString() && !Double.isNaN(value)) {
        value = attribute.addStringValue(labels[j][(int) value]);
      } else if (attribute.isDate() && !Double.isNaN(value)) {
        try {
          value = attribute.parseDate(labels[j][(int) value]);
        } catch (ParseException error) {
          return null;
        }
      }
      values[attribute.index()] = value;
    }
    return new DenseInstance(1, values);
  }

  private Classifier innermost() {
    Classifier inner = classifier;
    while (inner instanceof SingleClassifierEnhancer wrapper
        && inner.getClass().getPackageName().matches(".*\\.(meta|misc)")) {
      inner = wrapper.getClassifier();
    }
    return inner;
  }

  /** The distance whose ranges IBk widens with every row that it is asked about, if any. */
  private NormalizableDistance normalisingDistance() {
    return innermost() instanceof IBk neighbours
            && neighbours.getNearestNeighbourSearchAlgorithm().getDistanceFunction()
                instanceof NormalizableDistance distance
            && distance.getInstances() != null
        ? distance
        : null;
  }

  private static Object nextOrNull(ObjectInputStream objects)
      throws IOException, ClassNotFoundException {
    try {
      return objects.readObject();
    } catch (EOFException end) {
      return null;
    }
  }
}
