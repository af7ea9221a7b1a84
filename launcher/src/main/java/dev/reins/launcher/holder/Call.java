package dev.reins.launcher.holder;

import static java.util.Objects.requireNonNullElse;

import dev.reins.launcher.meter.Charge;
import dev.reins.launcher.meter.ReplyMeter;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.streams.ReadStream;
import io.vertx.core.streams.WriteStream;
import org.jspecify.annotations.Nullable;

/** One call on its way through a holder. Each side is read only as fast as the other takes it. */
final class Call implements Account.Caller {
    /** Above what any of the vendors takes. */
    static final long MAX_REQUEST_BYTES = 64 << 20;

    static final int MAX_ERROR_BYTES = 256 * 1024;
    static final String TOO_LARGE = "A model call may have at most %d MiB.".formatted(MAX_REQUEST_BYTES >> 20);

    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final Endpoint endpoint;
    private final Account account;
    private final ModelClient model;
    private final long declaredBytes;

    /** Null once it is known that the call costs nothing. */
    private @Nullable ReplyMeter meter;

    private @Nullable HttpClientRequest forwarded;
    private long sentBytes;
    private boolean sent;
    private boolean answered;
    private boolean over;

    Call(HttpServerRequest request, Endpoint endpoint, Account account, ModelClient model) {
        this.request = request;
        this.response = request.response();
        this.endpoint = endpoint;
        this.account = account;
        this.model = model;
        declaredBytes = Long.parseLong(requireNonNullElse(request.getHeader("content-length"), "0"));
        meter = endpoint.dialect() == null ? null : new ReplyMeter(endpoint.dialect());
    }

    static String redirected(String model, String status) {
        return "%s answered with a redirect (%s), which the key holder does not follow. Configure the final address as baseUrl."
                .formatted(model, status);
    }

    static String unanswered(String model) {
        return "The key holder got no answer from %s:".formatted(model);
    }

    void begin() {
        if (declaredBytes > MAX_REQUEST_BYTES) {
            fail(413, TOO_LARGE);
            return;
        }
        request.pause();
        response.closeHandler(_ -> finish());
        account.enter(this);
    }

    @Override
    public void proceed() {
        model.open(request, endpoint).onSuccess(this::send).onFailure(this::lose);
    }

    private void send(HttpClientRequest out) {
        forwarded = out.exceptionHandler(_ -> {});
        if (over) {
            out.reset();
            return;
        }
        out.setChunked(request.headers().contains("transfer-encoding"));
        out.response().onSuccess(this::receive).onFailure(this::lose);
        request.handler(chunk -> {
            sentBytes += chunk.length();
            if (sentBytes > MAX_REQUEST_BYTES) {
                fail(413, TOO_LARGE);
            } else {
                pump(chunk, request, out);
            }
        });
        request.endHandler(_ -> {
            sent = true;
            out.end();
        });
        request.resume();
    }

    private static void pump(Buffer chunk, ReadStream<Buffer> from, WriteStream<Buffer> to) {
        to.write(chunk);
        if (to.writeQueueFull()) {
            from.pause();
            to.drainHandler(_ -> from.resume());
        }
    }

    private void receive(HttpClientResponse reply) {
        reply.exceptionHandler(this::lose);
        int status = reply.statusCode();
        if (over) {
            return;
        } else if (status / 100 == 2) {
            stream(reply);
            return;
        }
        meter = null;
        if (status / 100 == 3) {
            fail(502, redirected(model.name(), Integer.toString(status)));
        } else {
            relayError(reply);
        }
    }

    private void stream(HttpClientResponse reply) {
        KeyFilter filter = model.newFilter();
        copyHead(reply).setChunked(true).writeHead();
        reply.handler(chunk -> {
            if (!over) {
                byte[] bytes = chunk.getBytes();
                count(bytes);
                pump(Buffer.buffer(filter.pass(bytes)), reply, response);
            }
        });
        reply.endHandler(_ -> complete(filter.rest()));
    }

    /** The count is stored before the agent has the event that brings it, upon which it may exit or call again. */
    private void count(byte[] bytes) {
        if (meter != null) {
            meter.feed(bytes);
            if (charge().exact()) {
                account.advance();
            }
        }
    }

    /** An error may quote the key in any spelling, so it is read whole. */
    private void relayError(HttpClientResponse reply) {
        Buffer body = Buffer.buffer();
        reply.handler(chunk -> {
            if (body.length() + chunk.length() > MAX_ERROR_BYTES) {
                fail(
                        reply.statusCode(),
                        "%s answered with an error that is too long to pass on.".formatted(model.name()));
            } else {
                body.appendBuffer(chunk);
            }
        });
        reply.endHandler(_ -> {
            if (!over) {
                copyHead(reply);
                complete(model.masker().mask(body.getBytes()));
            }
        });
    }

    private HttpServerResponse copyHead(HttpClientResponse reply) {
        response.headers().setAll(HeaderRules.toAgent(reply.statusCode(), reply.headers(), model.masker()));
        return response.setStatusCode(reply.statusCode());
    }

    private void complete(byte[] last) {
        answered = true;
        if (finish()) {
            response.end(Buffer.buffer(last));
        }
    }

    private void lose(Throwable cause) {
        if (!over && !response.headWritten()) {
            meter = null;
        }
        fail(502, unanswered(model.name()) + " " + model.masker().mask(String.valueOf(cause.getMessage())));
    }

    @Override
    public void fail(int status, String message) {
        if (!finish()) {
            return;
        } else if (response.headWritten()) {
            // So that the agent sees a stream that was cut.
            request.connection().close();
        } else {
            Relay.refuse(response, status, message).onComplete(_ -> {
                if (status == 413) {
                    request.connection().close();
                }
            });
        }
    }

    /** Settles the call and lets go of the model, unless that has been done. */
    private boolean finish() {
        if (over) {
            return false;
        }
        over = true;
        if (!sent && !response.headWritten()) {
            meter = null;
        } else if (meter != null) {
            meter.end();
        }
        if (forwarded != null && !(sent && answered)) {
            forwarded.reset();
        }
        if (!request.isEnded()) {
            // An agent reads no answer until it has sent all.
            request.handler(null).endHandler(null).resume();
        }
        account.leave(this);
        return true;
    }

    @Override
    public Charge charge() {
        return meter == null ? Charge.FREE : meter.charge(Math.max(declaredBytes, sentBytes));
    }
}
