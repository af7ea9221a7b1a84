package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.RemoteProviderContract;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import java.net.URI;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

/** On the double or, if REINS_TEST_DAYTONA_KEY is set, on the real service. */
class DaytonaProviderTest extends RemoteProviderContract {
    @AutoClose
    private static DaytonaDouble daytona;

    private static DaytonaAccount account;

    @BeforeAll
    static void chooseService() {
        String key = System.getenv().getOrDefault("REINS_TEST_DAYTONA_KEY", "");
        if (key.isEmpty()) {
            daytona = DaytonaDouble.start();
            account = OnADouble.account(daytona, DaytonaDouble.API_KEY);
        } else {
            String url = System.getenv().getOrDefault("REINS_TEST_DAYTONA_URL", DaytonaAccount.CLOUD);
            account = new DaytonaAccount(URI.create(url), () -> key, null);
        }
    }

    @Override
    protected SandboxProvider newProvider() {
        return new DaytonaProvider(account, DaytonaSettings.DEFAULT);
    }
}
