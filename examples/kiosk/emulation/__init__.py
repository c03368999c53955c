"""The world around the kiosk: its board in QEMU, a modem, a merchant and customers."""
