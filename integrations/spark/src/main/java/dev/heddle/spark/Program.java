package dev.heddle.spark;

import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.broadcast.Broadcast;

/**
 * What a task needs to load a program.
 *
 * @param id tells it from all others, and stands for its text and globals
 * @param globals each is a {@link Packed} in bytes, which any of Spark's serializers can send
 */
record Program(
    UUID id, String name, String text, Map<String, Broadcast<byte[]>> globals, Settings settings)
    implements Serializable {}
