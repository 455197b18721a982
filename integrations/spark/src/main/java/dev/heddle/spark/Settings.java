package dev.heddle.spark;

import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.resource.ResourceInformation;

/**
 * The session's {@code spark.heddle} properties.
 *
 * @param options those that are context options, by Heddle's names
 */
record Settings(int batchRows, long batchBytes, Map<String, String> options)
    implements Serializable {
  private static final String PREFIX = "spark.heddle.";
  private static final String ROWS = PREFIX + "batchRows";
  private static final String BYTES = PREFIX + "batchBytes";
  private static final String BACKEND = "heddle.Backend";
  private static final String DEVICE = "heddle.Device";

  static Settings of(Map<String, String> properties) {
    Map<String, String> options = new TreeMap<>();
    properties.forEach((key, value) -> {
      if (key.startsWith(PREFIX) && !key.equals(ROWS) && !key.equals(BYTES)) {
        options.put("heddle." + StringUtils.capitalize(key.substring(PREFIX.length())), value);
      }
    });
    return new Settings(
        (int)
            positive(
                ROWS,
                properties.getOrDefault(ROWS, "65536"),
                Integer::parseInt,
                "a positive number"),
        positive(
            BYTES,
            properties.getOrDefault(BYTES, "16m"),
            JavaUtils::byteStringAsBytes,
            "a positive size, such as 16m"),
        options);
  }

  private static long positive(
      String key, String text, ToLongFunction<String> parser, String wanted) {
    String refusal = key + " must be " + wanted + ", not '" + text + "'";
    long value;
    try {
      value = parser.applyAsLong(text.strip());
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(refusal, e);
    }
    if (value < 1) {
      throw new IllegalArgumentException(refusal);
    }
    return value;
  }

  /**
   * A task keeps to the cores and the GPU that Spark gave it. So with no GPU, it is not `auto`,
   * which would take one.
   */
  Map<String, String> taskOptions(TaskContext task) {
    ResourceInformation gpus = task.resourcesJMap().get("gpu");
    Map<String, String> own =
        new TreeMap<>(Map.of("heddle.Threads", String.valueOf(task.cpus()), BACKEND, "cpu"));
    if (gpus != null && gpus.addresses().length > 0) {
      own.putAll(Map.of(BACKEND, "cuda", DEVICE, gpus.addresses()[0]));
    }
    own.putAll(options);
    return own;
  }

  /** The driver may have no GPU, whatever the executors have. */
  Map<String, String> driverOptions() {
    Map<String, String> own = new TreeMap<>(options);
    own.remove(DEVICE);
    own.compute(
        BACKEND,
        (_, asked) ->
            asked == null || asked.equals("cuda") || asked.equals("auto") ? "cpu" : asked);
    return own;
  }
}
