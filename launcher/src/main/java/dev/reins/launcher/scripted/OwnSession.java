package dev.reins.launcher.scripted;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;

/** Takes this process out of its starter's terminal, so that Ctrl-C there spares it. macOS has the call, but no setsid program. */
public final class OwnSession {
    private OwnSession() {}

    @SuppressWarnings("restricted")
    public static void begin() {
        Linker linker = Linker.nativeLinker();
        try {
            linker.downcallHandle(linker.defaultLookup().findOrThrow("setsid"), FunctionDescriptor.ofVoid())
                    .invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
