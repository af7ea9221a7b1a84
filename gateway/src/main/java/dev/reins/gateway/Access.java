package dev.reins.gateway;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.Field;
import dev.reins.schemas.RunKey;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;

/** Stands before the API's routes: finds who is calling, and holds them to their rights and limits. */
record Access(Authenticator authenticator, Quotas quotas) {
    static final String TOKEN_PARAMETER = "token";
    private static final String CALLER = "caller";
    private static final String SCHEME = "Bearer ";

    /** Notes the caller, if a token is offered. */
    void identify(RoutingContext request) {
        HttpServerRequest http = request.request();
        String header = http.getHeader("Authorization");
        String token = header == null ? request.queryParams().get(TOKEN_PARAMETER) : bearer(header);
        if (token == null) {
            request.next();
            return;
        }
        Future<Caller> caller = authenticator
                .identify(token, header == null, address(request))
                .map(found -> {
                    quotas.countRequest(found);
                    return found;
                });
        // The body must not go by while keys are fetched.
        boolean paused = !caller.isComplete();
        if (paused) {
            http.pause();
        }
        caller.onComplete(outcome -> {
            if (outcome.failed()) {
                request.fail(outcome.cause());
            } else if (!request.response().closed()) {
                request.put(CALLER, outcome.result()).next();
            }
            if (paused && !http.isEnded()) {
                http.resume();
            }
        });
    }

    /** Lets a tenant pass, and a run token only to what its scopes name. */
    void require(RoutingContext request) {
        Caller caller = caller(request).orElseThrow(Authenticator::missingOrWrong);
        HttpMethod method = request.request().method();
        Optional<Scope.Reading> reading = Scope.ofPath(request.normalizedPath())
                .filter(_ -> method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD));
        reading.ifPresentOrElse(it -> caller.checkMayRead(it.runId(), it.scope()), caller::checkIsTenant);
        if (reading.filter(it -> it.scope() != Scope.RUN).isPresent()
                || request.normalizedPath().startsWith(EventRoutes.AG_UI)) {
            admitStream(request, caller);
        }
        request.next();
    }

    private void admitStream(RoutingContext request, Caller caller) {
        Runnable leave = quotas.takeAttachment(caller);
        // With no last chunk, so that no client takes what it got for the whole.
        Runnable forgetExpiry = caller.onExpiry(
                request.vertx(), () -> request.request().connection().close());
        request.addEndHandler(_ -> {
            leave.run();
            forgetExpiry.run();
        });
    }

    private static String bearer(String header) {
        return header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
                ? header.substring(SCHEME.length()).strip()
                : "";
    }

    static String address(RoutingContext request) {
        return request.request().remoteAddress().hostAddress();
    }

    static Optional<Caller> caller(RoutingContext request) {
        return Optional.ofNullable(request.get(CALLER));
    }

    static String tenant(RoutingContext request) {
        return caller(request).orElseThrow().tenant();
    }

    /** The run that the path names, within the caller's tenant. */
    static RunKey run(RoutingContext request) {
        return new RunKey(tenant(request), Field.identifier("runId", requireNonNull(request.pathParam("id"))));
    }
}
