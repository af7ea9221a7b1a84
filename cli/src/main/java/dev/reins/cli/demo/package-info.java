@NullMarked
package dev.reins.cli.demo;

import org.jspecify.annotations.NullMarked;
