package org.lanewise.snowglobe;

import android.app.Activity;
import android.os.Bundle;
import android.view.Gravity;
import android.widget.FrameLayout;
import android.widget.TextView;

public final class GlobeActivity extends Activity {
    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        TextView problem = new TextView(this);
        problem.setGravity(Gravity.CENTER);
        FrameLayout layout = new FrameLayout(this);
        layout.addView(new GlobeView(this, problem));
        layout.addView(problem);
        setContentView(layout);
    }
}
