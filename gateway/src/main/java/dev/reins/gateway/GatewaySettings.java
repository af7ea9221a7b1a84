package dev.reins.gateway;

public record GatewaySettings(String host, int port, String token) {
    @Override
    public String toString() {
        return host + ":" + port;
    }
}
