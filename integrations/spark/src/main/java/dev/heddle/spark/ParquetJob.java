package dev.heddle.spark;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** The jar's main class: runs a function of a {@code .hed} file from Parquet to Parquet. */
public final class ParquetJob {
  private static final String USAGE =
      """
      usage: spark-submit heddle-spark-all.jar PROGRAM.hed FUNCTION INPUT OUTPUT [options]
        --columns=a,b     give the function only these columns
        --schema=DDL      the result's columns, as in 'id BIGINT, price DOUBLE'; by default all that it has
        --combine=NAME    aggregate with this function, and write one row
        --overwrite       delete OUTPUT first, if it exists\
      """;

  private ParquetJob() {}

  /** The exit status is 1 if the job fails, and 2 for wrong usage. */
  public static void main(String[] arguments) {
    int status = run(List.of(arguments), System.err);
    // Left to the JVM's exit, a local cluster replaces the executors that it loses, and logs each
    // failure.
    if (SparkSession.getDefaultSession().isDefined()) {
      SparkSession.getDefaultSession().get().stop();
    }
    if (status != 0) {
      System.exit(status);
    }
  }

  static int run(List<String> arguments, PrintStream errors) {
    List<String> words = new ArrayList<>();
    Map<String, String> options = new HashMap<>();
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      String[] parts = argument.split("=", 2);
      if (!argument.startsWith("--")) {
        words.add(argument);
      } else if (argument.equals("--overwrite")) {
        options.put(argument, "");
      } else if (parts[0].matches("--(columns|schema|combine)")
          && (parts.length == 2 || rest.hasNext())) {
        options.put(parts[0], parts.length == 2 ? parts[1] : rest.next());
      } else {
        errors.println(
            (argument.equals("--help") ? "" : "heddle: cannot use " + argument + "\n") + USAGE);
        return 2;
      }
    }
    if (words.size() != 4
        || (options.containsKey("--schema") && options.containsKey("--combine"))) {
      errors.println(
          (words.size() == 4 ? "heddle: --schema is not for an aggregate\n" : "") + USAGE);
      return 2;
    }
    try {
      convert(
          HeddleSpark.of(Path.of(words.get(0))), words.get(1), words.get(2), words.get(3), options);
      return 0;
    } catch (NoSuchFileException e) {
      errors.println("heddle: there is no file " + e.getFile());
    } catch (CharacterCodingException e) {
      errors.println("heddle: " + words.get(0) + " is not UTF-8 text");
    } catch (IOException e) {
      errors.println("heddle: cannot read " + words.get(0) + ": " + e.getMessage());
    } catch (Exception e) {
      errors.println(explanation(e));
    }
    return 1;
  }

  private static void convert(
      HeddleSpark program,
      String function,
      String input,
      String output,
      Map<String, String> options) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    Dataset<Row> rows = spark.read().parquet(input);
    String columns = options.get("--columns");
    if (columns != null) {
      rows =
          rows.select(
              Stream.of(columns.split(",", -1))
                  .map(name -> functions.col("`" + name.strip().replace("`", "``") + "`"))
                  .toArray(Column[]::new));
    }
    String schema = options.get("--schema");
    String combine = options.get("--combine");
    Dataset<Row> result;
    if (combine != null) {
      Row total = program.aggregate(rows, function, combine);
      result = spark.createDataFrame(List.of(total), total.schema());
    } else {
      result =
          schema == null
              ? program.map(rows, function)
              : program.map(rows, function, StructType.fromDDL(schema));
    }
    result.write().mode(options.containsKey("--overwrite") ? "overwrite" : "error").parquet(output);
  }

  /** The user's mistakes need no Java trace. */
  private static String explanation(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ProgramException) {
        return String.valueOf(cause.getMessage());
      } else if (cause instanceof IllegalArgumentException || cause instanceof AnalysisException) {
        return "heddle: " + cause.getMessage();
      }
    }
    return ExceptionUtils.getStackTrace(failure);
  }
}
