@NullMarked
package dev.reins.cli.view;

import org.jspecify.annotations.NullMarked;
