package dev.heddle.spark;

import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/**
 * A global's value. Every job of an application, and every program made from the one that got it,
 * uses one broadcast.
 */
final class SharedGlobal {
  private final byte[] bytes;
  private final Map<SparkContext, Broadcast<byte[]>> broadcasts = new WeakHashMap<>();

  SharedGlobal(Packed value) {
    bytes = value.toBytes();
  }

  synchronized Broadcast<byte[]> broadcast(SparkContext spark) {
    return broadcasts.computeIfAbsent(
        spark, _ -> JavaSparkContext.fromSparkContext(spark).broadcast(bytes));
  }
}
