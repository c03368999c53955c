<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android">
    <application
        android:name="dev.tillonce.android.DeviceTest$App"
        android:usesCleartextTraffic="true" />
</manifest>
