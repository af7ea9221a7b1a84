package dev.reins.launcher.holder;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.reins.launcher.scripted.OwnSession;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** Detaches this process, and closes its memory to core dumps and to its own user's other processes. */
final class Seclusion {
    private static final int RLIMIT_CORE = 4;
    private static final int PR_SET_DUMPABLE = 4;

    private Seclusion() {}

    static void begin() {
        OwnSession.begin();
        int status;
        try (Arena arena = Arena.ofConfined()) {
            status = (int) link("setrlimit", FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS))
                    .invokeExact(RLIMIT_CORE, arena.allocate(JAVA_LONG, 2));
            if (System.getProperty("os.name").equals("Linux")) {
                status |= (int) link(
                                "prctl",
                                FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG),
                                Linker.Option.firstVariadicArg(1))
                        .invokeExact(PR_SET_DUMPABLE, 0L);
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        if (status != 0) {
            throw new IllegalStateException("The system refused setrlimit or prctl");
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle link(String name, FunctionDescriptor signature, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature, options);
    }
}
