package dev.reins.launcher.holder;

import static java.util.Objects.requireNonNullElse;

import dev.reins.launcher.scripted.ScriptedModelServer;
import dev.reins.launcher.secrets.Masker;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.ProxyType;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** A holder's connections to its one model. */
final class ModelClient {
    private static final int CONNECT_MILLIS = 10_000;
    /** Under the minute after which load balancers commonly drop an idle connection. */
    private static final int KEEP_ALIVE_SECONDS = 50;

    private final HttpClient http;
    private final Upstream upstream;
    private final URI baseUrl;
    /** Unlike a URI, it takes a host with an underscore, as containers have. */
    private final URL server;

    private final Masker masker;

    ModelClient(Vertx vertx, Upstream upstream) throws IOException, GeneralSecurityException {
        this.upstream = upstream;
        baseUrl = upstream.baseUrl() != null
                ? upstream.baseUrl()
                : URI.create(ScriptedModelServer.start(0).baseUrl());
        server = baseUrl.toURL();
        masker = upstream.key() == null ? Masker.NONE : new Masker(List.of(upstream.key()));
        var options = new HttpClientOptions()
                .setDefaultHost(server.getHost())
                .setDefaultPort(server.getPort() < 0 ? server.getDefaultPort() : server.getPort())
                .setConnectTimeout(CONNECT_MILLIS)
                .setKeepAliveTimeout(KEEP_ALIVE_SECONDS)
                .setTcpKeepAlive(true)
                .setMaxChunkSize(Relay.CHUNK_BYTES)
                .setMaxHeaderSize(Relay.HEADER_BYTES)
                // For a model that compresses unasked: the meter and the key's filter must read the reply.
                .setDecompressionSupported(true);
        if (server.getProtocol().equals("https")) {
            options.setSsl(true)
                    .setVerifyHost(true)
                    .setForceSni(true)
                    .setTrustOptions(TrustOptions.wrap(trust(upstream)));
        }
        if (upstream.proxy() != null) {
            options.setProxyOptions(proxy(upstream.proxy()));
        }
        http = vertx.createHttpClient(options, new PoolOptions().setHttp1MaxSize(Relay.MAX_CONNECTIONS));
    }

    Future<HttpClientRequest> open(HttpServerRequest fromAgent, Endpoint endpoint) {
        return http.request(new RequestOptions()
                .setMethod(fromAgent.method())
                .setURI(endpoint.target(baseUrl, fromAgent.query()))
                .setFollowRedirects(false)
                .setHeaders(
                        HeaderRules.toModel(fromAgent.headers(), requireNonNullElse(upstream.key(), Upstream.NO_KEY))));
    }

    String name() {
        return server.getAuthority();
    }

    Masker masker() {
        return masker;
    }

    KeyFilter newFilter() {
        return new KeyFilter(upstream.key());
    }

    private static ProxyOptions proxy(URI url) {
        boolean http = url.getScheme().equalsIgnoreCase("http");
        var options = new ProxyOptions()
                .setType(http ? ProxyType.HTTP : ProxyType.SOCKS5)
                .setHost(url.getHost())
                .setPort(url.getPort() >= 0 ? url.getPort() : http ? 80 : 1080);
        if (url.getUserInfo() != null) {
            String[] user = url.getUserInfo().split(":", 2);
            options.setUsername(user[0]).setPassword(user.length > 1 ? user[1] : "");
        }
        return options;
    }

    private static TrustManagerFactory trust(Upstream upstream) throws IOException, GeneralSecurityException {
        upstream.trustStore().forEach(System::setProperty);
        var javas = (X509TrustManager) managers(null).getTrustManagers()[0];
        var authorities = new ArrayList<Certificate>(List.of(javas.getAcceptedIssuers()));
        for (String file : upstream.certificates()) {
            try (InputStream pem = Files.newInputStream(Path.of(file))) {
                authorities.addAll(CertificateFactory.getInstance("X.509").generateCertificates(pem));
            } catch (GeneralSecurityException e) {
                throw new IOException("%s must hold certificates in PEM: %s".formatted(file, e.getMessage()), e);
            }
        }
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Certificate authority : authorities) {
            store.setCertificateEntry("authority-" + store.size(), authority);
        }
        return managers(store);
    }

    private static TrustManagerFactory managers(@Nullable KeyStore store) throws GeneralSecurityException {
        var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory;
    }
}
