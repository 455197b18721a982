package dev.heddle.nodes.execution.placement;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.TransferCounts;
import dev.heddle.language.ir.Kernel;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;

/** A version of a kernel, with as much of a launch as it takes to compile it. */
record LaunchSample(Kernel kernel, Launch launch) {
  /** The arrays keep their layout and their overlaps but not their memory, which may be freed. */
  static LaunchSample of(Kernel kernel, Launch launch) {
    IdentityHashMap<Storage, NdArray> standIns = new IdentityHashMap<>();
    List<NdArray> arrays =
        launch.arrays().stream()
            .map(array ->
                standIns
                    .computeIfAbsent(array.storage(), _ -> NdArray.zeros(array.type()).pinned())
                    .view(
                        array.offset(),
                        array.shape(),
                        IntStream.range(0, array.rank()).mapToLong(array::stride).toArray()))
            .toList();
    return new LaunchSample(
        kernel,
        new Launch(
            launch.starts(),
            launch.extents(),
            launch.words(),
            arrays,
            new TransferCounts(),
            launch.items()));
  }
}
