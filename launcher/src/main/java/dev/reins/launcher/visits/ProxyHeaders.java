package dev.reins.launcher.visits;

import dev.reins.sandboxes.Port;
import io.vertx.core.MultiMap;
import java.net.URI;
import java.util.regex.Pattern;

/**
 * Which headers pass between a viewer and a service.
 *
 * @param host the service's, as the viewer names it
 * @param confined whether its pages may call no other origin, to which a browser would name theirs, and so the token
 */
record ProxyHeaders(String scheme, String host, Port.Route route, boolean confined) {
    private static final Pattern OF_ONE_HOP = Pattern.compile(
            "(?i)connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|proxy-.*|host|forwarded|x-forwarded-.*|alt-svc");
    private static final String OWN_ORIGIN_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:";

    MultiMap toService(MultiMap fromViewer) {
        MultiMap headers = passing(fromViewer).set("X-Forwarded-Host", host).set("X-Forwarded-Proto", scheme);
        return switch (route) {
            case Port.Direct _ -> headers.set("Host", host);
            case Port.Proxied proxy -> headers.addAll(proxy.headers());
        };
    }

    MultiMap toViewer(MultiMap fromService) {
        MultiMap headers = MultiMap.caseInsensitiveMultiMap();
        passing(fromService).forEach((name, value) -> {
            if (!(route instanceof Port.Proxied proxy)) {
                headers.add(name, value);
            } else if (!name.equalsIgnoreCase("Set-Cookie")
                    || !proxy.ownNames().matcher(value).matches()) {
                URI origin = proxy.origin();
                headers.add(
                        name,
                        value.replace(origin.toString(), scheme + "://" + host).replace(origin.getAuthority(), host));
            }
        });
        if (confined) {
            headers.add("Content-Security-Policy", OWN_ORIGIN_ONLY);
        }
        // With no-referrer a browser would also blank the Origin of the service's own forms.
        return headers.set("Referrer-Policy", "same-origin");
    }

    private MultiMap passing(MultiMap all) {
        MultiMap headers = MultiMap.caseInsensitiveMultiMap();
        all.forEach((name, value) -> {
            boolean providers = route instanceof Port.Proxied proxy
                    && proxy.ownNames().matcher(name).matches();
            if (!providers && !OF_ONE_HOP.matcher(name).matches()) {
                headers.add(name, value);
            }
        });
        if (all.contains("Transfer-Encoding")) {
            headers.remove("Content-Length");
        }
        return headers;
    }
}
