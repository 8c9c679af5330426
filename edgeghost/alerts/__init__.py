"""Alarms that reach something: MQTT, a webhook, a local command. All are off until the settings name them."""
