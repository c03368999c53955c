// The one signature of AndroidX Test that DeviceTest uses.
package androidx.test.platform.app

import android.app.Instrumentation
import androidx.work.absent

object InstrumentationRegistry {
    @JvmStatic fun getInstrumentation(): Instrumentation = absent()
}
