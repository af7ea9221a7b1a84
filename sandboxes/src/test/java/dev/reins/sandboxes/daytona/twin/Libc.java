package dev.reins.sandboxes.daytona.twin;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** The system calls that Java has no other way to make. */
@SuppressWarnings("restricted")
final class Libc {
    private static final int O_RDWR = 2;
    private static final int O_CLOEXEC = 0x80000;
    private static final int CLONE_NEWNET = 0x40000000;
    private static final long MS_NOSUID_NODEV = 6;
    private static final int MNT_FORCE_DETACH = 3;

    private static final MethodHandle OPEN = function("open", JAVA_INT, ADDRESS, JAVA_INT);
    private static final MethodHandle CLOSE = function("close", JAVA_INT, JAVA_INT);
    private static final MethodHandle READ = function("read", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);
    private static final MethodHandle WRITE = function("write", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);
    private static final MethodHandle SETNS = function("setns", JAVA_INT, JAVA_INT, JAVA_INT);
    private static final MethodHandle MOUNT =
            function("mount", JAVA_INT, ADDRESS, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS);
    private static final MethodHandle UMOUNT = function("umount2", JAVA_INT, ADDRESS, JAVA_INT);

    private Libc() {}

    /** Moves the calling thread into a network namespace. */
    static void enterNetwork(Path namespace) throws IOException {
        int descriptor = (int) require("open " + namespace, call(OPEN, text(namespace), O_CLOEXEC));
        try {
            require("enter " + namespace, call(SETNS, descriptor, CLONE_NEWNET));
        } finally {
            close(descriptor);
        }
    }

    /** The descriptor on which the kernel's requests arrive. */
    static int mountFuse(Path directory) throws IOException {
        int device = (int) require("open /dev/fuse", call(OPEN, text("/dev/fuse"), O_RDWR | O_CLOEXEC));
        String options = "fd=" + device + ",rootmode=40000,user_id=0,group_id=0,allow_other,default_permissions";
        require(
                "mount " + directory,
                call(MOUNT, text("mountpoint-s3"), text(directory), text("fuse"), MS_NOSUID_NODEV, text(options)));
        return device;
    }

    static void unmount(Path directory) {
        call(UMOUNT, text(directory), MNT_FORCE_DETACH);
    }

    static long read(int descriptor, MemorySegment into) {
        return call(READ, descriptor, into, into.byteSize());
    }

    static void write(int descriptor, MemorySegment bytes) {
        call(WRITE, descriptor, bytes, bytes.byteSize());
    }

    static void close(int descriptor) {
        call(CLOSE, descriptor);
    }

    private static MemorySegment text(Object value) {
        return Arena.ofAuto().allocateFrom(value.toString());
    }

    private static long require(String action, long result) throws IOException {
        if (result < 0) {
            throw new IOException("The Daytona double could not " + action + ". It has to run as root.");
        }
        return result;
    }

    private static long call(MethodHandle function, Object... arguments) {
        try {
            return ((Number) function.invokeWithArguments(arguments)).longValue();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static MethodHandle function(String name, MemoryLayout result, MemoryLayout... arguments) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, arguments));
    }
}
