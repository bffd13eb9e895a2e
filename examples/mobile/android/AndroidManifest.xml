<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.lanewise.snowglobe"
    android:versionCode="1" android:versionName="1.0">
    <!-- Vulkan 1.1 -->
    <uses-feature android:name="android.hardware.vulkan.version" android:version="0x401000" android:required="true" />
    <application android:label="Snow Globe" android:theme="@android:style/Theme.Black.NoTitleBar.Fullscreen">
        <!-- The activity stays through a rotation, and with it the device and the model. -->
        <activity android:name=".GlobeActivity" android:exported="true"
            android:configChanges="orientation|screenSize|smallestScreenSize|screenLayout|keyboardHidden|uiMode">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
            </intent-filter>
        </activity>
    </application>
</manifest>
