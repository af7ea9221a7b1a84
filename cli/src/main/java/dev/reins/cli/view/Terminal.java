package dev.reins.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Standard output and error: buffered, in the order written, and safe from other people's text. Thread-safe. */
public final class Terminal {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int FILE_TYPE = 0xF000;
    private static final int CHARACTER_DEVICE = 0x2000;
    private static final int REGULAR_FILE = 0x8000;
    private static final String ERASE_LINE = "\r\033[K";
    private static final Terminal STANDARD = new Terminal(
            new FileOutputStream(FileDescriptor.out),
            kindOf(1),
            new FileOutputStream(FileDescriptor.err),
            kindOf(2),
            System.getenv());

    enum Kind {
        SCREEN,
        FILE,
        PIPE
    }

    /** Whoever read our output has gone, as {@code head} does. */
    public static final class PipeClosed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Channel out;
    private final Channel err;
    private final boolean capable;
    private final boolean colourful;
    private final String declaredWidth;
    private Channel latest;
    private boolean showsTicker;
    private boolean silenced;
    private long lastWriteNanos = System.nanoTime();

    Terminal(OutputStream out, Kind outKind, OutputStream err, Kind errKind, Map<String, String> environment) {
        this.out = new Channel(out, outKind);
        this.err = new Channel(err, errKind);
        latest = this.out;
        declaredWidth = environment.getOrDefault("COLUMNS", "");
        capable = !"dumb".equals(environment.get("TERM"));
        colourful = capable && environment.getOrDefault("NO_COLOR", "").isEmpty();
    }

    public static Terminal standard() {
        return STANDARD;
    }

    /** {@link System#console} cannot tell one stream from another. */
    private static Kind kindOf(int descriptor) {
        try {
            return switch ((int) Files.getAttribute(Path.of("/dev/fd/" + descriptor), "unix:mode") & FILE_TYPE) {
                case CHARACTER_DEVICE -> Kind.SCREEN;
                case REGULAR_FILE -> Kind.FILE;
                default -> Kind.PIPE;
            };
        } catch (IOException closed) {
            return Kind.PIPE;
        }
    }

    public Channel out() {
        return out;
    }

    public Channel err() {
        return err;
    }

    public void say(String text) {
        say(Style.PLAIN, text);
    }

    /** A line for the user, on standard error, at once. */
    public void say(Style style, String text) {
        err.line(style, text);
        flush();
    }

    public void warn(String text) {
        say(Style.YELLOW, text);
    }

    public void complain(String text) {
        say(Style.RED, "reins: " + text);
    }

    public synchronized void flush() {
        latest.drain();
    }

    /** Prints the last words of an interrupted program; whatever its other threads still write is dropped. */
    public synchronized void farewell(String text) {
        err.line(Style.PLAIN, (err.kind == Kind.SCREEN && !showsTicker ? "\n" : "") + text);
        flush();
        silenced = true;
    }

    /** Not if standard output goes to a program that may be printing to the same screen. */
    boolean canAnimate() {
        return capable && err.kind == Kind.SCREEN && out.kind != Kind.PIPE;
    }

    synchronized Duration quietFor() {
        return Duration.ofNanos(System.nanoTime() - lastWriteNanos);
    }

    /** A line that the next output replaces. It is cut, not wrapped, at the screen's edge. */
    synchronized void ticker(String text) {
        if (!isMidLine() && !silenced) {
            flush();
            err.put((ERASE_LINE + "\033[?7l" + err.paint(Style.DIM, Harmless.oneLine(text)) + "\033[?7h")
                    .getBytes(UTF_8));
            err.drain();
            showsTicker = true;
        }
    }

    synchronized void eraseTicker() {
        if (showsTicker) {
            showsTicker = false;
            err.put(ERASE_LINE.getBytes(UTF_8));
            err.drain();
        }
    }

    synchronized boolean isMidLine() {
        return err.midLine || (out.kind == Kind.SCREEN && out.midLine);
    }

    private synchronized void write(Channel channel, byte[] bytes) {
        if (silenced || bytes.length == 0) {
            return;
        }
        eraseTicker();
        if (channel != latest) {
            flush();
            latest = channel;
        }
        channel.put(bytes);
        channel.midLine = bytes[bytes.length - 1] != '\n';
        lastWriteNanos = System.nanoTime();
    }

    private synchronized void startLine(Channel channel) {
        for (Channel open : List.of(out, err)) {
            if (open.midLine && (open == channel || (open.kind == Kind.SCREEN && channel.kind == Kind.SCREEN))) {
                write(open, new byte[] {'\n'});
            }
        }
    }

    /** One of the two streams. What is written waits for {@link Terminal#flush}. */
    public final class Channel {
        private final OutputStream stream;
        private final Kind kind;
        private boolean midLine;
        private boolean broken;

        private Channel(OutputStream stream, Kind kind) {
            this.stream = new BufferedOutputStream(stream, BUFFER_BYTES);
            this.kind = kind;
        }

        public boolean isScreen() {
            return kind == Kind.SCREEN;
        }

        int width() {
            return kind == Kind.SCREEN ? ScreenWidth.measure(declaredWidth) : ScreenWidth.UNLIMITED;
        }

        public void text(Style style, String text) {
            write(this, paint(style, Harmless.text(text)).getBytes(UTF_8));
        }

        /** Ends a line with this text, which the same line's earlier {@link #text} may precede. */
        public void endLine(Style style, String text) {
            write(this, (paint(style, Harmless.text(text)) + "\n").getBytes(UTF_8));
        }

        /** Text on a line of its own. */
        public void line(Style style, String text) {
            startLine(this);
            endLine(style, text);
        }

        /** A program's output: the exact bytes, unless they go to a screen. */
        public void verbatim(byte[] piece, boolean more) {
            write(
                    this,
                    kind == Kind.SCREEN
                            ? Harmless.text(new String(piece, UTF_8)).getBytes(UTF_8)
                            : piece);
            if (!more) {
                write(this, new byte[] {'\n'});
            }
        }

        /** As {@link #verbatim}, but a screen is shown all that would be applied. */
        public void patch(byte[] piece) {
            write(
                    this,
                    kind == Kind.SCREEN
                            ? Harmless.spelt(new String(piece, UTF_8).replace("\r\n", "\n"))
                                    .getBytes(UTF_8)
                            : piece);
        }

        public void json(Object value) {
            verbatim(Json.bytes(value), false);
        }

        private String paint(Style style, String text) {
            return colourful && kind == Kind.SCREEN ? style.paint(text) : text;
        }

        private void put(byte[] bytes) {
            try {
                stream.write(bytes);
            } catch (IOException e) {
                fail(e);
            }
        }

        private void drain() {
            try {
                stream.flush();
            } catch (IOException e) {
                fail(e);
            }
        }

        /** Throws only once, so that the failure can be reported on the other stream. */
        private void fail(IOException why) {
            if (!broken) {
                broken = true;
                throw kind == Kind.PIPE
                        ? new PipeClosed()
                        : new Refusal(
                                ErrorCode.UNAVAILABLE, "The output cannot be written: %s.".formatted(why.getMessage()));
            }
        }
    }
}
