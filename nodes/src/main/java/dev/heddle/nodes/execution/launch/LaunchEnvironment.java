package dev.heddle.nodes.execution.launch;

import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.nodes.execution.debugger.DebuggerSupport;
import dev.heddle.nodes.execution.placement.Backends;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.runtime.ContextState;

/** What a launch needs of its context while it runs. */
public record LaunchEnvironment(
    TruffleLanguage.Env env,
    ContextState state,
    Console console,
    DebuggerSupport debugger,
    Backends backends) {}
