package dev.reins.sandboxes.local;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;

/** The two things that Java's file API lacks: flock, and a write to a FIFO that never blocks. */
final class Libc {
    private static final int O_RDWR = 0x2;
    private static final int O_NONBLOCK = 0x800;
    private static final int O_CLOEXEC = 0x80000;
    private static final int LOCK_EX = 2;
    private static final int LOCK_NB = 4;

    private static final MethodHandle OPEN =
            link("open", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT), Linker.Option.firstVariadicArg(2));
    private static final MethodHandle FLOCK = link("flock", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));
    private static final MethodHandle WRITE = link("write", FunctionDescriptor.ofVoid(JAVA_INT, ADDRESS, JAVA_LONG));
    private static final MethodHandle CLOSE = link("close", FunctionDescriptor.ofVoid(JAVA_INT));

    private Libc() {}

    /** True only on positive evidence that no process holds an flock on the file. */
    static boolean isUnlocked(Path file) {
        return withOpen(file, (descriptor, _) -> (int) FLOCK.invokeExact(descriptor, LOCK_EX | LOCK_NB) == 0);
    }

    /** Wakes the reader of a FIFO, if there is one. A full FIFO has been rung enough. */
    static void ring(Path fifo) throws IOException {
        if (!Files.exists(fifo)) {
            return;
        }
        boolean opened = withOpen(fifo, (descriptor, arena) -> {
            MemorySegment newline = arena.allocateFrom("\n");
            WRITE.invokeExact(descriptor, newline, 1L);
            return true;
        });
        if (!opened && Files.exists(fifo)) {
            throw new IOException("Cannot open %s. Check its owner and the limit on open files.".formatted(fifo));
        }
    }

    private interface Call {
        boolean on(int descriptor, Arena arena) throws Throwable;
    }

    private static boolean withOpen(Path file, Call call) {
        try (Arena arena = Arena.ofConfined()) {
            int descriptor =
                    (int) OPEN.invokeExact(arena.allocateFrom(file.toString()), O_RDWR | O_NONBLOCK | O_CLOEXEC);
            if (descriptor < 0) {
                return false;
            }
            try {
                return call.on(descriptor, arena);
            } finally {
                CLOSE.invokeExact(descriptor);
            }
        } catch (Throwable e) {
            throw new IllegalStateException("A C library call on " + file + " failed", e);
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle link(String name, FunctionDescriptor signature, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature, options);
    }
}
