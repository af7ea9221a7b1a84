package dev.reins.cli.server;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.UUID;

/** What a data directory keeps from one start to the next. A port of 0 has not been chosen yet. */
record Identity(
        String id,
        String token,
        String kafkaPassword,
        int gatewayPort,
        int brokerPort,
        int controllerPort,
        int servicesPort) {
    static Identity generate() {
        return new Identity(UUID.randomUUID().toString(), secret(), secret(), 0, 0, 0, 0);
    }

    Identity withPorts(int gateway, int broker, int controller, int services) {
        return new Identity(id, token, kafkaPassword, gateway, broker, controller, services);
    }

    private static String secret() {
        byte[] random = new byte[24];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    @Override
    public String toString() {
        return id;
    }
}
