package dev.reins.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OriginsTest {
    private final Origins origins = new Origins(Set.of("https://app.example.com"));

    @Test
    void aSandboxIsShownOnlyOnAWebOriginThatHasNoRightsHere() {
        assertThat(List.of("http://token.localhost:7421/", "https://reins.example.com:8443", "http://[::1]:1/a?b#c"))
                .allMatch(url -> origins.isForeign(url, "reins.example.com"));
        assertThat(List.of(
                        "https://reins.example.com/files/a",
                        "HTTP://Reins.Example.com:80/",
                        "https://app.example.com:443/a",
                        "https://a@b.example.com/",
                        "javascript://b.example.com/%0Aalert(1)",
                        "data:text/html,a",
                        "//b.example.com/",
                        "/files/a",
                        "https://b.example.com/a\r\nb",
                        ""))
                .noneMatch(url -> origins.isForeign(url, "reins.example.com"));
        assertThat(origins.isForeign("http://127.0.0.1:7420/a", "127.0.0.1:7420"))
                .isFalse();
    }
}
