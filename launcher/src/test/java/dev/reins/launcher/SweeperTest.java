package dev.reins.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.Volumes;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Test;

class SweeperTest {
    private final Set<String> sandboxes = new TreeSet<>(List.of("ours-a", "ours-b", "theirs-a"));
    private final Set<String> stores = new TreeSet<>(List.of("ours-a", "ours-b", "theirs-a"));
    private boolean providerIsDown;
    private boolean kafkaIsDown;
    private int storeListings;

    private final Volumes volumes = new Volumes() {
        @Override
        public List<String> list(String prefix) {
            storeListings++;
            return stores.stream().filter(name -> name.startsWith(prefix)).toList();
        }

        @Override
        public void delete(String name) {
            stores.remove(name);
        }
    };

    /** Thread a has moved from its first sandbox, after which its store is named, to b. */
    private final Sweeper sweeper = new Sweeper(site(), "ours-", () -> {
        if (kafkaIsDown) {
            throw new KafkaException("down");
        }
        return new Sweeper.Owned(Set.of("ours-b"), Set.of("ours-a"));
    });

    @Test
    void nothingGoesUntilBothTheProviderAndKafkaHaveAnsweredAndThenOnlyWhatIsOursAndUnowned() {
        sweeper.wake(true);
        providerIsDown = true;
        assertThat(sweeper.sweep()).isFalse();
        providerIsDown = false;
        kafkaIsDown = true;
        assertThat(sweeper.sweep()).isFalse();
        assertThat(List.of(sandboxes, stores)).allMatch(names -> names.size() == 3);

        kafkaIsDown = false;
        assertThat(sweeper.sweep()).isTrue();
        assertThat(sandboxes).containsExactly("ours-b", "theirs-a");
        assertThat(stores).containsExactly("ours-a", "theirs-a");
    }

    @Test
    void aSitesStoresAreListedWhenAThreadExpiresAndNotAtEverySweep() {
        sweeper.sweep();
        sweeper.wake(true);
        sweeper.sweep();
        sweeper.sweep();

        assertThat(storeListings).isEqualTo(1);
    }

    private SandboxProvider site() {
        InvocationHandler calls = (_, method, arguments) -> switch (method.getName()) {
            case "name" -> "remote";
            case "site" -> Optional.of("cloud");
            case "volumes" -> Optional.of(volumes);
            case "destroy" -> sandboxes.remove((String) arguments[0]);
            case "list" -> {
                if (providerIsDown) {
                    throw new IOException("down");
                }
                yield sandboxes.stream()
                        .filter(name -> name.startsWith((String) arguments[0]))
                        .collect(Collectors.toMap(name -> name, name -> name));
            }
            default -> throw new UnsupportedOperationException(method.getName());
        };
        return (SandboxProvider)
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {SandboxProvider.class}, calls);
    }
}
