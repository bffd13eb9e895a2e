package org.lanewise.snowglobe;

import android.content.Context;
import android.view.Choreographer;
import android.view.GestureDetector;
import android.view.MotionEvent;
import android.view.SurfaceHolder;
import android.view.SurfaceView;
import android.widget.TextView;

/** Draws for as long as it has a surface, which Android takes away when the app leaves the screen. */
final class GlobeView extends SurfaceView implements SurfaceHolder.Callback, Choreographer.FrameCallback {
    private final TextView problem;
    private final GestureDetector gestures;
    private long globe;
    private int width;
    private int height;

    GlobeView(Context context, TextView problem) {
        super(context);
        this.problem = problem;
        gestures = new GestureDetector(context, new GestureDetector.SimpleOnGestureListener() {
            @Override
            public boolean onScroll(MotionEvent first, MotionEvent latest, float leftward, float upward) {
                if (globe != 0 && height > 0) Globe.turn(globe, -leftward / height, -upward / height);
                return true;
            }
        });
        gestures.setIsLongpressEnabled(false);
        getHolder().addCallback(this);
    }

    @Override
    public void surfaceCreated(SurfaceHolder holder) {
        try {
            if (globe == 0) globe = Globe.create();
            Globe.attach(globe, holder.getSurface());
            problem.setText("");
            Choreographer.getInstance().postFrameCallback(this);
        } catch (IllegalStateException error) {
            problem.setText(error.getMessage());
        }
    }

    @Override
    public void surfaceChanged(SurfaceHolder holder, int format, int width, int height) {
        this.width = width;
        this.height = height;
    }

    @Override
    public void surfaceDestroyed(SurfaceHolder holder) {
        Choreographer.getInstance().removeFrameCallback(this);
        try {
            if (globe != 0) Globe.detach(globe);
        } catch (IllegalStateException error) {
            problem.setText(error.getMessage());
        }
    }

    @Override
    public void doFrame(long nanoseconds) {
        try {
            Globe.draw(globe, width, height, nanoseconds * 1e-9);
            Choreographer.getInstance().postFrameCallback(this);
        } catch (IllegalStateException error) {
            problem.setText(error.getMessage());
        }
    }

    @Override
    public boolean onTouchEvent(MotionEvent event) {
        gestures.onTouchEvent(event);
        return true;
    }

    @Override
    protected void onDetachedFromWindow() {
        super.onDetachedFromWindow();
        Choreographer.getInstance().removeFrameCallback(this);
        Globe.destroy(globe);
        globe = 0;
    }
}
