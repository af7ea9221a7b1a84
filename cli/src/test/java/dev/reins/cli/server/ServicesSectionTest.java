package dev.reins.cli.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.reins.launcher.visits.VisitSettings;
import dev.reins.schemas.Refusal;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServicesSectionTest {
    @Test
    void linksAreOnLoopbackUnlessAUrlIsGiven() {
        VisitSettings usual = Config.defaults().services().settings(20_001, Map.of());
        assertThat(usual.host()).isEqualTo("127.0.0.1");
        assertThat(usual.url()).hasToString("http://localhost:20001");

        ServicesSection section = withUrl("HTTPS://*.Preview.example.com/");
        assertThat(section.settings(1, Map.of()).url()).hasToString("https://preview.example.com");
        assertThat(section.settings(1, Map.of("REINS_SERVICES_URL", "http://*.localhost:7431"))
                        .url())
                .hasToString("http://localhost:7431");
    }

    @ParameterizedTest
    @ValueSource(strings = {"https://example.com", "https://*.example.com/path", "http://*.127.0.0.1", "*.example.com"})
    void aUrlUnderWhichNoHostCanBeNamedIsRefused(String url) {
        assertThatExceptionOfType(Refusal.class).isThrownBy(withUrl(url)::check).withMessageContaining("services.url");
    }

    private static ServicesSection withUrl(String url) {
        return new ServicesSection(null, null, url, null);
    }
}
