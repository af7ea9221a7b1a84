"""The key holder's commands: identity, hold and release. docs/keys.md says why an order comes sealed."""

import base64
import ctypes
import hashlib
import json
import math
import sys
import time
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from slot import Slot, listener, port_of

STATE = Path("/var/lib/reins-guard")
MAX_ORDER_BYTES = 1 << 20
PUBLIC_KEY_BYTES = 44
PR_SET_DUMPABLE = 4
DER = serialization.Encoding.DER


def identity():
    """Made on first use, so that no image carries one."""
    file = STATE / "identity"
    if not file.exists():
        draft = STATE / "identity.new"
        key = X25519PrivateKey.generate()
        draft.write_bytes(key.private_bytes(DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
        draft.rename(file)
    return serialization.load_der_private_key(file.read_bytes(), None)


def unseal(sealed):
    """The sender's one-time public key, then AES-GCM. Its key is used once, so the nonce is zero."""
    sender = sealed[:PUBLIC_KEY_BYTES]
    shared = identity().exchange(serialization.load_der_public_key(sender))
    cipher = AESGCM(hashlib.sha256(shared + sender).digest())
    return json.loads(cipher.decrypt(bytes(12), sealed[PUBLIC_KEY_BYTES:], None))


def hold(slot, line):
    try:
        sealed = base64.b64decode(line)
        order = unseal(sealed)
    except (InvalidTag, ValueError):
        sys.exit("The order was not sealed for this sandbox's guard.")
    # An order works once. Its sender may repeat it, but so may whoever overheard it, after the run.
    receipt = STATE / f"order-{hashlib.sha256(sealed).hexdigest()}"
    if not receipt.exists():
        seconds = math.ceil(order["expiresAtSecond"] - time.time())
        if seconds <= 0:
            sys.exit("By the sandbox's clock, the run's time is over.")
        # Only here, as it takes longer to load than the other commands take.
        from relay import Relay

        server = listener()
        slot.clear()
        receipt.write_text(str(port_of(server)))
        try:
            slot.fill(port_of(server), seconds, lambda ready: Relay(order).serve(server, ready))
        except SystemExit:
            receipt.unlink()
            raise
    print("@port", receipt.read_text())


def main(command):
    if ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0:
        sys.exit("The key holder cannot close its memory to others.")
    line = sys.stdin.buffer.readline(MAX_ORDER_BYTES) if command == "hold" else None
    with Slot(STATE) as slot:
        if command == "identity":
            public = identity().public_key().public_bytes(DER, serialization.PublicFormat.SubjectPublicKeyInfo)
            print("@guard", public.hex()[-64:])
        elif command == "hold":
            hold(slot, line)
        else:
            slot.clear()


main(sys.argv[1])
