/**
 * Runs PTX through NVIDIA's driver, and keeps arrays on the device. Start at {@link
 * dev.heddle.backend.cuda.CudaBackend}. All work goes through {@code Driver}.
 */
@NullMarked
package dev.heddle.backend.cuda;

import org.jspecify.annotations.NullMarked;
